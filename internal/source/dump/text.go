package dump

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns a stream as UTF-8, after undoing gzip and following a byte-order mark.
// Cancelling ctx ends a read that is blocked. The caller must cancel ctx after its
// last read, to end the goroutine that reads the stream.
func Text(ctx context.Context, stream io.Reader) (io.Reader, error) {
	uncompressed, err := decompress(cancellable(ctx, stream))
	if err != nil {
		return nil, err
	}
	return transform.NewReader(uncompressed, unicode.BOMOverride(transform.Nop)), nil
}

// cancellable returns a reader of the stream whose reads fail once ctx is cancelled, even if the stream blocks.
func cancellable(ctx context.Context, stream io.Reader) io.Reader {
	pipe, feed := io.Pipe()
	context.AfterFunc(ctx, func() { feed.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(feed, stream)
		feed.CloseWithError(err)
	}()
	return pipe
}

// decompress undoes gzip, and leaves any other stream as it is. It goes by the
// first bytes, since standard input has no file name.
func decompress(stream io.Reader) (io.Reader, error) {
	const gzipMagic = "\x1f\x8b"
	buffered := bufio.NewReaderSize(stream, readSize)
	start, err := buffered.Peek(len(gzipMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(start) != gzipMagic {
		return buffered, nil
	}
	uncompressed, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, fmt.Errorf("broken gzip header: %w", err)
	}
	return uncompressed, nil
}
