package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// auditSample is a real log, whose one scenario changes the count of web 12 times.
const (
	auditSample  = "testdata/cases/audit/requestresponse.jsonl"
	changesOfWeb = 12
)

// auditedWorkloads is how many workloads take turns in the generated log.
const auditedWorkloads = 1000

// writeAuditLog repeats the sample two minutes apart until the log has this size, each time for
// the next workload. It returns how many changes the first workload, svc-00000, has in the log.
func writeAuditLog(path string, size int64) (changes int, err error) {
	sample, err := os.ReadFile(auditSample)
	if err != nil {
		return 0, err
	}
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	defer func() { err = errors.Join(err, out.Flush(), file.Close()) }()
	// Without resourceVersions, which would repeat, order goes by time.
	sample = regexp.MustCompile(`"resourceVersion":"`).ReplaceAll(sample, []byte(`"resourceVersioN":"`))
	for i := range size/int64(len(sample)) + 1 {
		name := fmt.Sprintf("svc-%05d", i%auditedWorkloads)
		start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(i) * 2 * time.Minute)
		_, _ = out.Write(adaptSample(sample, name, start)) // The writer keeps its first error for Flush.
		if i%auditedWorkloads == 0 {
			changes += changesOfWeb
		}
	}
	return changes, nil
}

// adaptSample gives the sample's workload another name, and moves its two minutes to another start.
func adaptSample(sample []byte, name string, start time.Time) []byte {
	const toMinute = "2006-01-02T15:04"
	adapted := bytes.ReplaceAll(sample, []byte("web"), []byte(name))
	adapted = bytes.ReplaceAll(adapted, []byte("2026-12-25T14:37"), start.AppendFormat(nil, toMinute))
	return bytes.ReplaceAll(adapted, []byte("2026-12-25T14:38"), start.Add(time.Minute).AppendFormat(nil, toMinute))
}

// auditFilter is what someone would give jq to see who wrote the count of the workload $name.
const auditFilter = `select(.objectRef.resource == "deployments" and .objectRef.name == $name and .verb != "get")` +
	` | [.stageTimestamp, .user.username, .responseObject.spec.replicas]`

// audit compares "history --audit-log" with jq, and with itself on a log of ten times the size.
func (b *bench) audit(ctx context.Context) error {
	const (
		size = 400e6
		name = "svc-00000"
	)
	var contenders []contender
	for _, times := range []int64{1, 10} {
		path := filepath.Join(b.dir, fmt.Sprint("audit-", times))
		changes, err := writeAuditLog(path, times*size)
		if err != nil {
			return err
		}
		defer os.Remove(path)
		title := fmt.Sprintf("`history --audit-log`, one workload out of %d MB", megabytes(path))
		history := b.command(title, occurs(`"to":`, changes), b.plugin, "history", name, "--audit-log", path, "-o", "json")
		contenders = append(contenders, history)
		if times == 1 {
			jq := b.command("jq on that log", mentions("example.com"), "jq", "-c", "--arg", "name", name, auditFilter, path)
			contenders = append(contenders, jq)
		}
	}
	costs, err := b.compare(ctx, b.rounds, contenders...)
	if err != nil {
		return err
	}
	plugin := costs[0]
	jq := costs[1]
	tenfold := costs[2]
	b.results.atLeast("Audit log: times faster than jq", ratio(jq.Wall, plugin.Wall), 8)
	b.results.atMost("Audit log: MiB", ratio(plugin.PeakBytes, mebibyte), 100)
	b.results.atMost("Audit log of ten times the size: time", ratio(tenfold.Wall, plugin.Wall), 12)
	return nil
}
