package cli

import (
	"context"
	"errors"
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
		return nil, errors.New("a workload's name is empty; check for an unset variable")
	}
	if types := strings.Split(args[0], ","); areBuiltInTypes(types) {
		return namesOfTypes(types, args[1:])
	}
	var names []snapshot.Name
	for _, arg := range args {
		name, err := parseWorkloadName(arg)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, nil
}

func areBuiltInTypes(words []string) bool {
	for _, word := range words {
		if workload.KindCalled(word) == nil {
			return false
		}
	}
	return true
}

// isTypeAndName reports whether the arguments are exactly TYPE NAME.
func isTypeAndName(args []string) bool {
	return len(args) == 2 && workload.KindCalled(args[0]) != nil
}

// parseWorkloadName reads TYPE/NAME or a bare name.
func parseWorkloadName(arg string) (snapshot.Name, error) {
	kind, name, hasType := strings.Cut(arg, "/")
	if !hasType {
		return snapshot.Name{Name: arg}, nil
	}
	if kind == "" || name == "" || strings.Contains(name, "/") {
		return snapshot.Name{}, fmt.Errorf("%q is not a workload; write TYPE/NAME, TYPE NAME or NAME, and the namespace after -n", arg)
	}
	return snapshot.Name{Type: kind, Name: name}, nil
}

// namesOfTypes pairs each bare name with each type. With no names, it asks for all workloads of the types.
func namesOfTypes(types, bareNames []string) ([]snapshot.Name, error) {
	const anyName = ""
	if len(bareNames) == 0 {
		bareNames = []string{anyName}
	}
	var names []snapshot.Name
	for _, name := range bareNames {
		if strings.Contains(name, "/") {
			return nil, fmt.Errorf("%q already has a type, so leave out %q", name, strings.Join(types, ","))
		}
		for _, kind := range types {
			names = append(names, snapshot.Name{Type: kind, Name: name})
		}
	}
	return names, nil
}

// asTypeAndNames reads bare names again as TYPE NAME..., for a type that is not built in.
// It returns nil unless there are several names, and none has a type.
func asTypeAndNames(names []snapshot.Name) []snapshot.Name {
	hasType := slices.ContainsFunc(names, func(name snapshot.Name) bool { return name.Type != "" })
	if len(names) < 2 || hasType {
		return nil
	}
	typed := slices.Clone(names[1:])
	for i := range typed {
		typed[i].Type = names[0].Name
	}
	return typed
}

// spansNamespaces reports whether the names are in more than one namespace.
func spansNamespaces(names []snapshot.Name) bool {
	return slices.ContainsFunc(names, func(name snapshot.Name) bool { return name.Namespace != names[0].Namespace })
}

// namesInFiles returns the workloads and ServiceScales that -f names.
func namesInFiles(ctx context.Context, paths []string, stdin io.Reader) ([]snapshot.Name, error) {
	var names []snapshot.Name
	collect := func(found dump.Object) error {
		ref := workload.NewRef(found.APIVersion, found.Kind, "", "")
		if !workload.IsKnownWorkloadKind(ref) && !workload.ServiceScaleKind.Matches(ref) {
			return nil
		}
		var object struct {
			Metadata struct {
				Namespace string `json:"namespace"`
				Name      string `json:"name"`
			} `json:"metadata"`
		}
		err := json.Unmarshal(found.JSON, &object, jsontext.AllowDuplicateNames(true))
		if err != nil || object.Metadata.Name == "" {
			return fmt.Errorf("this %s has no usable metadata.name", found.Kind)
		}
		names = append(names, snapshot.Name{Type: ref.Kind, Name: object.Metadata.Name, Namespace: object.Metadata.Namespace})
		return nil
	}
	if err := dump.Walk(ctx, paths, stdin, dump.Visitor{Object: collect}); err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("no workload or ServiceScale is in %s", strings.Join(paths, ", "))
	}
	return names, nil
}
