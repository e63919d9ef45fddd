package controlplane

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// StartScheduler undoes StopScheduler, and waits until the scheduler works. It does nothing if one is running.
// A new scheduler has read the whole cluster, and tries every pod that has no node.
func (p *Plane) StartScheduler(ctx context.Context) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.hasScheduler {
		return errors.New("this control plane has no scheduler; set Options.Scheduler")
	}
	if p.scheduler != nil {
		return nil
	}
	p.scheduler, err = p.run("kube-scheduler",
		"--kubeconfig="+p.Kubeconfig(),
		"--leader-elect=false", "--secure-port=0",
		"--kube-api-qps=500", "--kube-api-burst=1000",
		"--feature-gates="+p.featureGates,
	)
	if err != nil {
		return err
	}
	return p.awaitScheduler(ctx)
}

// StopScheduler kills the scheduler, so that pods stay unbound.
func (p *Plane) StopScheduler() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.scheduler.kill()
	p.scheduler = nil
}

// awaitScheduler waits until the scheduler has tried a throw-away pod. No node suits that pod, so it takes no room.
func (p *Plane) awaitScheduler(ctx context.Context) error {
	client := p.Client.CoreV1().Pods(metav1.NamespaceDefault)
	canary, err := client.Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "canary-"},
		Spec: corev1.PodSpec{
			NodeSelector: map[string]string{"harness.test/canary": "true"},
			Containers:   []corev1.Container{{Name: "app", Image: "app"}},
		},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	err = p.scheduler.await(ctx, func(ctx context.Context) error {
		got, err := client.Get(ctx, canary.Name, metav1.GetOptions{})
		if err == nil && len(got.Status.Conditions) == 0 {
			return errors.New("no pod has been tried yet")
		}
		return err
	})
	if err != nil {
		return err
	}
	return client.Delete(ctx, canary.Name, metav1.DeleteOptions{})
}
