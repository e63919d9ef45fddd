package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
)

type outputFlags struct {
	format    string
	noHeaders bool
}

const outputFormats = "wide, json, yaml, name, jsonpath=TEMPLATE or go-template=TEMPLATE"

func (f *outputFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.format, "output", "o", "", "One of "+outputFormats+".")
	setChoices(cmd, "output", "wide", "json", "yaml", "name", "jsonpath=", "go-template=")
	cmd.Flags().BoolVar(&f.noHeaders, "no-headers", false, "Leave out the table's header.")
}

// output prints results in the format that was asked for.
type output struct {
	out io.Writer
	outputFlags
	// printer is set for the formats that cli-runtime prints.
	printer printers.ResourcePrinter
}

// toOutput fails on a bad format or template now, before anything is written.
func (f *outputFlags) toOutput(out io.Writer) (*output, error) {
	o := &output{out: out, outputFlags: *f}
	if o.isTable() || f.format == "json" || f.format == "name" {
		return o, nil
	}
	printFlags := genericclioptions.NewPrintFlags("")
	printFlags.OutputFormat = &f.format
	var err error
	if o.printer, err = printFlags.ToPrinter(); genericclioptions.IsNoCompatiblePrinterError(err) {
		return nil, fmt.Errorf("%q is not an output format; use %s", f.format, outputFormats)
	}
	if f.format == "yaml" {
		o.printer = printers.ResourcePrinterFunc(printYAML)
	}
	return o, err
}

// printYAML skips cli-runtime's detour of parsing JSON as YAML, which fails on
// control characters that JSON allows in a string.
func printYAML(object runtime.Object, out io.Writer) error {
	data, err := yaml.Marshal(object.(runtime.Unstructured).UnstructuredContent())
	if err == nil {
		_, err = out.Write(data)
	}
	return err
}

func (o *output) isTable() bool { return o.format == "" || o.format == "wide" }

func (o *output) columns(s *scope) render.Columns {
	return render.Columns{Context: s.manyContexts, Namespace: s.manyNamespaces, Wide: o.format == "wide", NoHeaders: o.noHeaders}
}

// result is a pointer to something about one workload.
type result[T any] interface {
	*T
	Ref() workload.Ref
}

// printList prints a v1 List, or the text that asText gives if there are any items.
func printList[T any, R result[T]](o *output, items []T, asText func() string) error {
	switch {
	case o.isTable() && len(items) == 0:
		return nil
	case o.isTable():
		return o.write(asText())
	case o.format == "name":
		var names strings.Builder
		for i := range items {
			names.WriteString(text.Line(workload.QualifiedName(R(&items[i]).Ref())) + "\n")
		}
		return o.write(names.String())
	case items == nil:
		items = []T{}
	}
	return printObject(o, struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Items      []T    `json:"items"`
	}{"v1", "List", items})
}

// printOneOrList prints the bare object when one workload was named, as kubectl does.
func printOneOrList[T any, R result[T]](o *output, namedOne bool, items []T, asText func() string) error {
	if namedOne && len(items) == 1 && !o.isTable() && o.format != "name" {
		return printObject(o, items[0])
	}
	return printList[T, R](o, items, asText)
}

func printObject[T any](o *output, object T) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "    ")
	if err := encoder.Encode(object); err != nil {
		return err
	}
	if o.printer != nil {
		var generic unstructured.Unstructured
		if err := utiljson.Unmarshal(data.Bytes(), &generic.Object); err != nil {
			return err
		}
		data.Reset()
		if err := o.printer.PrintObj(&generic, &data); err != nil {
			// The rest of cli-runtime's message is the whole object.
			cause, _, _ := strings.Cut(err.Error(), ". Printing more information")
			return errors.New(cause)
		}
	}
	return o.write(text.Lines(data.String()))
}

func (o *output) writeLine(escaped string, err error) error {
	if err != nil {
		return err
	}
	return o.write(escaped)
}

// write takes text that is already escaped.
func (o *output) write(escaped string) error {
	_, err := io.WriteString(o.out, escaped)
	return err
}
