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

// timeCommand runs a command, passes SIGTERM on to it, and writes its cost to descriptor 3.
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
		peak *= 1024 // Linux counts in KiB, and macOS in bytes.
	}
	_, err := fmt.Fprintf(os.NewFile(3, "cost"), `{"Wall":%d,"CPU":%d,"PeakBytes":%d,"ExitCode":%d}`,
		wall, state.UserTime()+state.SystemTime(), peak, state.ExitCode())
	return err
}

// The sizes of the plugin's pages.
const (
	minPageSize  = 500
	maxPageSize  = 4000
	maxPageBytes = 16 << 20
)

// fetcher reads lists page by page, and asks for each page as early as can be.
type fetcher struct {
	client   *http.Client
	token    string
	pages    sync.WaitGroup
	failures chan error
}

// fetch lists the paths at once, and discards what it reads.
func fetch(server, authority, token string, paths []string) error {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(authority))
	f := &fetcher{
		client: &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}},
		token:  token,
		// A list ends with its first failure, and only a few of its pages are under way.
		failures: make(chan error, 64),
	}
	for _, path := range paths {
		f.startPage(server+path, "", minPageSize)
	}
	f.pages.Wait()
	close(f.failures)
	return <-f.failures
}

// startPage fetches a page in the background, and starts the next as soon as its continue token has arrived.
func (f *fetcher) startPage(address, continueFrom string, limit int) {
	startNext := func(next string, pageBytes int) {
		bytesPerObject := pageBytes/limit + 1
		f.startPage(address, next, min(max(maxPageBytes/bytesPerObject, minPageSize), maxPageSize))
	}
	query := "?limit=" + strconv.Itoa(limit) + "&continue=" + url.QueryEscape(continueFrom)
	f.pages.Go(func() {
		if err := f.fetchPage(address+query, startNext); err != nil {
			f.failures <- err
		}
	})
}

// fetchPage reads one page and discards it. If there is another, it calls startNext before it reads the items.
func (f *fetcher) fetchPage(address string, startNext func(next string, pageBytes int)) error {
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+f.token)
	request.Header.Set("Accept", "application/vnd.kubernetes.protobuf")
	response, err := f.client.Do(request)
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
		startNext(next, size)
	}
	_, err = io.Copy(io.Discard, body)
	return err
}

// continueToken returns the continue token and the size of a protobuf list, from its first bytes.
// Those are the magic number, the type, and then the list, which opens with its metadata.
func continueToken(head []byte) (token string, listSize int) {
	const (
		magicSize = 4
		// continueTag is field 3 of ListMeta, with the wire type of a string.
		continueTag = 3<<3 | 2
	)
	typeMeta, typeSize := enterField(head[magicSize:])
	list, listSize := enterField(typeMeta[typeSize:])
	metadata, metadataSize := enterField(list)
	fields := metadata[:metadataSize]
	for len(fields) > 0 && fields[0] <= continueTag {
		value, size := enterField(fields)
		if fields[0] == continueTag {
			return string(value[:size]), listSize
		}
		fields = value[size:]
	}
	return "", listSize
}

// enterField skips the one-byte tag and the length of a field. It returns all
// the bytes from the field's value on, and the size of that value.
func enterField(field []byte) (fromValue []byte, size int) {
	length, lengthSize := binary.Uvarint(field[1:])
	return field[1+lengthSize:], int(length)
}
