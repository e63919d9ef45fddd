package controlplane

import (
	"context"
	"errors"
	"os"
)

const etcdSnapshotDir = "etcd-snapshot"

// SnapshotEtcd copies etcd's data for RestoreEtcd, as a snapshot of its volume would.
func (p *Plane) SnapshotEtcd() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := setFrozen(p.etcd.cmd.Process, true); err != nil {
		return err
	}
	err := os.CopyFS(p.path(etcdSnapshotDir), os.DirFS(p.path("etcd")))
	return errors.Join(err, setFrozen(p.etcd.cmd.Process, false))
}

// RestoreEtcd takes etcd back to the snapshot, revision and all, and restarts the API server.
// It leaves the controller manager as it is, so use it only with Options.NoControllers.
func (p *Plane) RestoreEtcd(ctx context.Context) error {
	p.StopAPIServer()
	if err := p.restartEtcdFromSnapshot(ctx); err != nil {
		return err
	}
	return p.StartAPIServer(ctx)
}

func (p *Plane) restartEtcdFromSnapshot(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.etcd.kill()
	if err := os.RemoveAll(p.path("etcd")); err != nil {
		return err
	}
	if err := os.Rename(p.path(etcdSnapshotDir), p.path("etcd")); err != nil {
		return err
	}
	return p.startEtcd(ctx)
}
