package cluster

import (
	"encoding/json"
)

// jsonPatch is a JSON patch whose operations are already encoded.
type jsonPatch []json.RawMessage

// operation is one step of a JSON patch. A nil Value is sent as null.
type operation[T any] struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value *T     `json:"value"`
}

func addOperation[T any](patch *jsonPatch, op, path string, value *T) {
	data, _ := json.Marshal(operation[T]{Op: op, Path: path, Value: value}) // The API's types always encode.
	*patch = append(*patch, data)
}

// testAbsent adds a test that fails the patch if a path exists. A test for null passes where the path is absent.
func testAbsent(patch *jsonPatch, path string) {
	addOperation[string](patch, "test", path, nil)
}

// removeIfPresent adds a placeholder and removes it, since a plain removal fails if the path is already gone.
func removeIfPresent[T any](patch *jsonPatch, path string, placeholder T) {
	addOperation(patch, "add", path, &placeholder)
	addOperation(patch, "remove", path, &placeholder)
}
