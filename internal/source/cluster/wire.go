package cluster

import (
	"bytes"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/protofield"
)

// The API server's protobuf starts with protobufMagic. An envelope follows, which has the object in one field.
const (
	protobufMagic    = "k8s\x00"
	envelopeRawField = 2
)

// unwrap returns the message inside Kubernetes' protobuf envelope. Anything
// else is taken for JSON.
func unwrap(body []byte) (message []byte, isProtobuf bool, err error) {
	envelope, isProtobuf := bytes.CutPrefix(body, []byte(protobufMagic))
	if !isProtobuf {
		return body, false, nil
	}
	raw, err := protofield.Find(envelope, envelopeRawField)
	return raw.Value, true, err
}

// decodeEither reads one of the API's own types from protobuf or JSON.
func decodeEither(body []byte, into interface{ Unmarshal(data []byte) error }) error {
	message, isProtobuf, err := unwrap(body)
	switch {
	case err != nil:
		return err
	case isProtobuf:
		return into.Unmarshal(message)
	}
	return utiljson.Unmarshal(message, into)
}

// encoded labels an object's bytes with its kind and version, which the items of a list do not state.
func (e endpoint) encoded(data []byte, isProtobuf bool) workload.Encoded {
	return workload.Encoded{APIVersion: e.apiVersion(), Kind: e.kind.Name, Data: data, Protobuf: isProtobuf}
}

// decodeObject returns the summary of an object in protobuf or JSON.
func (e endpoint) decodeObject(body []byte) (workload.Object, error) {
	message, isProtobuf, err := unwrap(body)
	if err != nil {
		return nil, err
	}
	return workload.Decode(e.encoded(message, isProtobuf))
}
