package cluster

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/servicescale/kubectl-servicescale/internal/protofield"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

// unwrap returns the message inside Kubernetes' protobuf envelope. Anything
// else is taken for JSON.
func unwrap(body []byte) (message []byte, isProtobuf bool, err error) {
	const rawField = 2
	envelope, isProtobuf := bytes.CutPrefix(body, []byte("k8s\x00"))
	if !isProtobuf {
		return body, false, nil
	}
	raw, err := protofield.Find(envelope, rawField)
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

func (e endpoint) encoded(data []byte, isProtobuf bool) workload.Encoded {
	return workload.Encoded{APIVersion: e.apiVersion(), Kind: e.kind.Name, Data: data, Protobuf: isProtobuf}
}

func (e endpoint) decodeObject(body []byte) (workload.Object, error) {
	message, isProtobuf, err := unwrap(body)
	if err != nil {
		return nil, err
	}
	return workload.Decode(e.encoded(message, isProtobuf))
}

// page is one reply to a list, split into items that are not decoded yet.
type page struct {
	meta       metav1.ListMeta
	items      [][]byte
	isProtobuf bool
}

func splitPage(body []byte) (page, error) {
	const metadataField, itemField = 1, 2
	message, isProtobuf, err := unwrap(body)
	p := page{isProtobuf: isProtobuf}
	switch {
	case err != nil:
	case isProtobuf:
		err = protofield.Each(message, func(field protofield.Field) error {
			switch field.Number {
			case itemField:
				p.items = append(p.items, field.Value)
			case metadataField:
				return p.meta.Unmarshal(field.Value)
			}
			return nil
		})
	default:
		err = p.splitJSON(message)
	}
	if err != nil {
		return p, fmt.Errorf("the reply is not a Kubernetes list; check the server's address: %w", err)
	}
	return p, nil
}

func (p *page) splitJSON(message []byte) error {
	var list struct {
		Metadata *metav1.ListMeta `json:"metadata"`
		Items    []jsontext.Value `json:"items"`
	}
	if err := json.Unmarshal(message, &list, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil {
		return err
	}
	if list.Metadata == nil {
		return errors.New("it has no metadata")
	}
	p.meta = *list.Metadata
	for _, item := range list.Items {
		p.items = append(p.items, item)
	}
	return nil
}
