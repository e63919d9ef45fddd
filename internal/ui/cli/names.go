package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/dump"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// parseNames reads TYPE/NAME..., TYPE[,TYPE] [NAME...], or bare names.
func parseNames(args []string) ([]snapshot.Name, error) {
	if len(args) == 0 {
		return nil, nil
	}
	if slices.Contains(args, "") {
		return nil, fmt.Errorf("a workload's name is empty; check for an unset variable")
	}
	if types := strings.Split(args[0], ","); !slices.ContainsFunc(types, func(word string) bool { return workload.KindCalled(word) == nil }) {
		return namesOfTypes(types, args[1:])
	}
	var names []snapshot.Name
	for _, arg := range args {
		kind, name, typed := strings.Cut(arg, "/")
		switch {
		case !typed:
			names = append(names, snapshot.Name{Name: arg})
		case kind == "" || name == "" || strings.Contains(name, "/"):
			return nil, fmt.Errorf("%q is not a workload; write TYPE/NAME, TYPE NAME or NAME, and the namespace after -n", arg)
		default:
			names = append(names, snapshot.Name{Type: kind, Name: name})
		}
	}
	return names, nil
}

func namesOfTypes(types, args []string) ([]snapshot.Name, error) {
	if len(args) == 0 {
		args = []string{""}
	}
	var names []snapshot.Name
	for _, arg := range args {
		if strings.Contains(arg, "/") {
			return nil, fmt.Errorf("%q already has a type, so leave out %q", arg, strings.Join(types, ","))
		}
		for _, kind := range types {
			names = append(names, snapshot.Name{Type: kind, Name: arg})
		}
	}
	return names, nil
}

// asTypeAndNames reads bare names again as TYPE NAME..., for a type that is not built in.
func asTypeAndNames(names []snapshot.Name) ([]snapshot.Name, bool) {
	if len(names) < 2 || slices.ContainsFunc(names, func(name snapshot.Name) bool { return name.Type != "" }) {
		return nil, false
	}
	typed := slices.Clone(names[1:])
	for i := range typed {
		typed[i].Type = names[0].Name
	}
	return typed, true
}

// namesInFiles returns the workloads and ServiceScales that -f names.
func namesInFiles(ctx context.Context, paths []string, stdin io.Reader) ([]snapshot.Name, error) {
	var names []snapshot.Name
	err := dump.Walk(ctx, paths, stdin, dump.Visitor{Object: func(found dump.Object) error {
		var object struct {
			Metadata struct {
				Namespace string `json:"namespace"`
				Name      string `json:"name"`
			} `json:"metadata"`
		}
		ref := workload.NewRef(found.APIVersion, found.Kind, "", "")
		if !workload.IsListed(ref) && !workload.ServiceScaleKind.Matches(ref) {
			return nil
		}
		if err := json.Unmarshal(found.JSON, &object, jsontext.AllowDuplicateNames(true)); err != nil || object.Metadata.Name == "" {
			return fmt.Errorf("this %s has no usable metadata.name", found.Kind)
		}
		names = append(names, snapshot.Name{Type: ref.Kind, Name: object.Metadata.Name, Namespace: object.Metadata.Namespace})
		return nil
	}})
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("no workload or ServiceScale is in %s", strings.Join(paths, ", "))
	}
	return names, err
}
