package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"

	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"
)

// putsPerTransaction keeps a transaction within etcd's limits of 128 operations and 1.5 MiB.
const putsPerTransaction = 100

// The numbers of the fields in etcd's rpc.proto.
const (
	txnSuccessField = 2
	requestPutField = 2
	putKeyField     = 1
	putValueField   = 2
)

// etcdWriter stores objects of the core group as the API server would, at a small part of its cost.
// It speaks gRPC itself, since one call does not justify a dependency on etcd's client.
type etcdWriter struct {
	url     string
	client  *http.Client
	encoder runtime.Encoder
	// transaction is the TxnRequest that has yet to be sent, and puts is how many objects it holds.
	transaction []byte
	puts        int
}

func newEtcdWriter(url string) *etcdWriter {
	var protocols http.Protocols
	protocols.SetUnencryptedHTTP2(true)
	serializer := protobuf.NewSerializer(scheme.Scheme, scheme.Scheme)
	return &etcdWriter{
		url:     url,
		client:  &http.Client{Transport: &http.Transport{Protocols: &protocols}},
		encoder: scheme.Codecs.EncoderForVersion(serializer, corev1.SchemeGroupVersion),
	}
}

// put stores an object under a key, at the latest by the next flush.
func (w *etcdWriter) put(ctx context.Context, key string, object runtime.Object) error {
	value, err := runtime.Encode(w.encoder, object)
	if err != nil {
		return err
	}
	request := appendField(nil, putKeyField, []byte(key))
	request = appendField(request, putValueField, value)
	operation := appendField(nil, requestPutField, request)
	w.transaction = appendField(w.transaction, txnSuccessField, operation)
	w.puts++
	if w.puts < putsPerTransaction {
		return nil
	}
	return w.flush(ctx)
}

func appendField(message []byte, number protowire.Number, value []byte) []byte {
	message = protowire.AppendTag(message, number, protowire.BytesType)
	return protowire.AppendBytes(message, value)
}

// flush sends the objects that have been put since the last flush.
func (w *etcdWriter) flush(ctx context.Context) error {
	const uncompressed = 0
	frame := binary.BigEndian.AppendUint32([]byte{uncompressed}, uint32(len(w.transaction)))
	frame = append(frame, w.transaction...)
	w.transaction = w.transaction[:0]
	w.puts = 0

	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url+"/etcdserverpb.KV/Txn", bytes.NewReader(frame))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/grpc")
	response, err := w.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return grpcError(response)
}

// grpcError reads a response to its end, and returns an error unless its status is OK.
// The status is in the trailer, or in the header if there is no body.
func grpcError(response *http.Response) error {
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return err
	}
	field := func(name string) string { return cmp.Or(response.Trailer.Get(name), response.Header.Get(name)) }
	if status := field("Grpc-Status"); status != "0" {
		return fmt.Errorf("etcd answered with the gRPC status %q: %s", status, field("Grpc-Message"))
	}
	return nil
}
