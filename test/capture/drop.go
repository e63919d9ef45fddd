package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
)

const dropHeader = `# A capture of a real control plane and Helm 3, made by "make incident". Someone scaled catalog
# to 20, and the next upgrade reset it to its chart's 3. Pod readiness is simulated.
`

// drop stages the incident that dropHeader describes, and returns its dump.
func (s *shop) drop(ctx context.Context) string {
	// A pause gives each step a time of its own.
	const pause = 40 * time.Second
	helm, err := controlplane.Helm(ctx, controlplane.Helm3)
	chart := filepath.Join(filepath.Dir(s.plane.Kubeconfig()), "chart")
	s.err = errors.Join(s.err, err, writeChart(chart))

	s.run(ctx, "", helm, "install shop "+chart+" --wait --set version=5.2.0")
	time.Sleep(pause)
	s.kubectl(ctx, "scale deploy/catalog --replicas=20")
	s.waitReady(ctx, "deploy/catalog", 20)
	time.Sleep(pause)
	s.run(ctx, "", helm, "upgrade shop "+chart+" --wait --set version=5.2.1")
	s.kubectl(ctx, "rollout status deploy/catalog --timeout=2m")
	// Ages in a dump are counted from its newest timestamp.
	time.Sleep(pause)
	s.apply(ctx, deployment("storefront", "7.0.3", 1))
	s.waitReady(ctx, "deploy/storefront", 1)
	objects := s.kubectl(ctx, "get deploy,rs,hpa,secrets -o yaml --show-managed-fields")
	events := s.kubectl(ctx, "get events -o yaml --field-selector involvedObject.kind=Deployment")
	return dropHeader + objects + "---\n" + events
}

// writeChart writes a chart of the Deployment catalog, with 3 replicas and a version to set.
func writeChart(dir string) error {
	if err := os.MkdirAll(filepath.Join(dir, "templates"), 0o750); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "Chart.yaml"), []byte("{apiVersion: v2, name: shop, version: 1.0.0}"), 0o600); err != nil {
		return err
	}
	template := strings.TrimPrefix(deployment("catalog", "{{ .Values.version }}", 3), "---\n")
	return os.WriteFile(filepath.Join(dir, "templates", "catalog.yaml"), []byte(template), 0o600)
}
