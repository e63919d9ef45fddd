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
const auditSample, changesOfWeb = "testdata/cases/audit/requestresponse.jsonl", 12

// writeAuditLog repeats the sample two minutes apart, each time for other workloads but once in a thousand.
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
		name := fmt.Sprintf("svc-%05d", i%1000)
		start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(i) * 2 * time.Minute)
		part := bytes.ReplaceAll(sample, []byte("web"), []byte(name))
		part = bytes.ReplaceAll(part, []byte("2026-12-25T14:37"), start.AppendFormat(nil, "2006-01-02T15:04"))
		part = bytes.ReplaceAll(part, []byte("2026-12-25T14:38"), start.Add(time.Minute).AppendFormat(nil, "2006-01-02T15:04"))
		_, _ = out.Write(part)
		if i%1000 == 0 { // The writer keeps its first error for Flush.
			changes += changesOfWeb
		}
	}
	return changes, nil
}

func (b *bench) audit(ctx context.Context) error {
	const size, name = 400e6, "svc-00000"
	var contenders []contender
	for _, times := range []int64{1, 10} {
		path := filepath.Join(b.dir, fmt.Sprint("audit-", times))
		changes, err := writeAuditLog(path, times*size)
		if err != nil {
			return err
		}
		defer os.Remove(path)
		title := fmt.Sprintf("`history --audit-log`, one workload out of %d MB", megabytes(path))
		contenders = append(contenders, b.command(title, occurs(`"to":`, changes), b.plugin, "history", name, "--audit-log", path, "-o", "json"))
		if times == 1 {
			const filter = `select(.objectRef.resource == "deployments" and .objectRef.name == $name and .verb != "get") | [.stageTimestamp, .user.username, .responseObject.spec.replicas]`
			contenders = append(contenders, b.command("jq on that log", mentions("example.com"), "jq", "-c", "--arg", "name", name, filter, path))
		}
	}
	costs, err := b.race(ctx, b.rounds, contenders...)
	if err != nil {
		return err
	}
	b.results.atLeast("Audit log: times faster than jq", ratio(costs[1].Wall, costs[0].Wall), 8)
	b.results.atMost("Audit log: MiB", ratio(costs[0].PeakBytes, 1<<20), 100)
	b.results.atMost("Audit log of ten times the size: time", ratio(costs[2].Wall, costs[0].Wall), 12)
	return nil
}
