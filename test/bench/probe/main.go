//go:build unix

// Command probe is the benchmark's small half. It uses only the standard library,
// because Linux charges a new process with the peak memory of the one that
// started it, and because the floor should cost nothing but its bytes.
//
//	probe time COMMAND...          run it, and write its cost as JSON to descriptor 3
//	probe fetch URL CA TOKEN PATH... list the paths as the plugin does, and discard them
package main

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"
)

func main() {
	var err error
	switch {
	case len(os.Args) > 2 && os.Args[1] == "time":
		err = timeCommand(os.Args[2:])
	case len(os.Args) > 5 && os.Args[1] == "fetch":
		err = fetch(os.Args[2], os.Args[3], os.Args[4], os.Args[5:])
	default:
		err = errors.New("the first argument is time or fetch")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "probe:", err)
		os.Exit(1)
	}
}

func timeCommand(args []string) error {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Process.Signal(<-stop) }()
	_ = cmd.Wait()
	wall := time.Since(start)
	state := cmd.ProcessState
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "linux" {
		peak *= 1024
	}
	_, err := fmt.Fprintf(os.NewFile(3, "cost"), `{"Wall":%d,"CPU":%d,"PeakBytes":%d,"ExitCode":%d}`,
		wall, state.UserTime()+state.SystemTime(), peak, state.ExitCode())
	return err
}

func fetch(server, authority, token string, paths []string) error {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(authority))
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}}
	var lists sync.WaitGroup
	// A list ends with its first failure, and only a few of its pages are under way.
	failures := make(chan error, 64)
	var fetchFrom func(address, page string, limit int)
	fetchFrom = func(address, page string, limit int) {
		if err := fetchPage(client, address+"?limit="+strconv.Itoa(limit)+"&continue="+url.QueryEscape(page), token, func(next string, size int) {
			// The plugin's pages, each asked for as early as can be.
			const minPageSize, maxPageSize, maxPageBytes = 500, 4000, 16 << 20
			lists.Go(func() { fetchFrom(address, next, min(max(maxPageBytes/(size/limit+1), minPageSize), maxPageSize)) })
		}); err != nil {
			failures <- err
		}
	}
	for _, path := range paths {
		lists.Go(func() { fetchFrom(server+path, "", 500) })
	}
	lists.Wait()
	close(failures)
	return <-failures
}

func fetchPage(client *http.Client, address, token string, goOn func(next string, size int)) error {
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Accept", "application/vnd.kubernetes.protobuf")
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body := bufio.NewReaderSize(response.Body, 64<<10)
	head, err := body.Peek(1024)
	if response.StatusCode != http.StatusOK || err != nil {
		return errors.Join(fmt.Errorf("%s: %s", address, response.Status), err)
	}
	if next, size := continueToken(head); next != "" {
		goOn(next, size)
	}
	_, err = io.Copy(io.Discard, body)
	return err
}

// continueToken reads the head of a protobuf list: the magic number, the type,
// and then the list, which opens with its metadata.
func continueToken(head []byte) (token string, listSize int) {
	const magicSize, continueTag = 4, 3<<3 | 2
	enter := func(field []byte) (rest []byte, size int) {
		n, read := binary.Uvarint(field[1:])
		return field[1+read:], int(n)
	}
	rest, size := enter(head[magicSize:])
	list, listSize := enter(rest[size:])
	metadata, size := enter(list)
	for metadata = metadata[:size]; len(metadata) > 0 && metadata[0] <= continueTag; {
		value, size := enter(metadata)
		if metadata[0] == continueTag {
			return string(value[:size]), listSize
		}
		metadata = value[size:]
	}
	return "", listSize
}
