package workload

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	sigsyaml "sigs.k8s.io/yaml"
)

// HelmRevisionKind is the Secret in which Helm keeps one revision of a release.
var HelmRevisionKind = &Kind{Versions: []string{"v1"}, Name: "Secret", Resource: "secrets", BuiltIn: true, decode: decodeHelmRevision}

const (
	// HelmSecretType is the type of those Secrets.
	HelmSecretType = "helm.sh/release.v1"
	// maxHelmRecord bounds what the 1 MiB of a Secret may decompress to.
	maxHelmRecord = 64 << 20
)

// HelmRevision is all that is kept of a release's record. The rest may be secret.
type HelmRevision struct {
	Meta
	Release string
	Number  int32
	// Status is Helm's: deployed, failed, superseded and so on.
	Status     string
	Time       time.Time
	ServerSide bool
	// Workloads is empty if the record could not be read.
	Workloads map[Ref]Rendered
	// Related are its autoscalers and ServiceScales.
	Related map[Ref]Object
}

// Rendered is what a revision says of one workload's count.
type Rendered struct {
	// Replicas is nil if the manifest leaves it out.
	Replicas *int32
	// LooksUp marks a template that reads the live object, so that the next count may be another.
	LooksUp bool
	// Conflict is the field manager that a failed revision conflicted with over the count.
	Conflict string
}

type helmRecord struct {
	Namespace   string `json:"namespace"`
	Manifest    string `json:"manifest"`
	ApplyMethod string `json:"apply_method"`
	Info        struct {
		LastDeployed lenientTime `json:"last_deployed"`
		Description  string      `json:"description"`
	} `json:"info"`
	Chart struct {
		Templates []struct {
			Name string `json:"name"`
			Data []byte `json:"data"`
		} `json:"templates"`
	} `json:"chart"`
}

// decodeHelmRevision returns no error of a parser, which might quote a value.
func decodeHelmRevision(in Encoded) (Object, error) {
	var secret corev1.Secret
	if err := unmarshalEither(in, &secret); err != nil || secret.Type != HelmSecretType || secret.Name == "" {
		return nil, ErrIrrelevant
	}
	r := &HelmRevision{Meta: newMeta(in, &secret.ObjectMeta), Release: secret.Labels["name"], Status: secret.Labels["status"]}
	r.Number, _ = ParseCount(secret.Labels["version"])
	var record helmRecord
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(secret.Data["release"])))
	if err == nil {
		err = json.UnmarshalRead(io.LimitReader(unzipped, maxHelmRecord), &record, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	}
	if err == nil {
		r.Time, r.ServerSide = record.Info.LastDeployed.Time, record.ApplyMethod == "ssa"
		r.Workloads, r.Related = record.objects(r.Namespace)
		r.noteTime(r.Time)
	}
	return r, nil
}

func (record *helmRecord) objects(namespace string) (map[Ref]Rendered, map[Ref]Object) {
	workloads, related := map[Ref]Rendered{}, map[Ref]Object{}
	for document := range strings.SplitSeq(record.Manifest, "\n---") {
		var object struct {
			APIVersion string `yaml:"apiVersion"`
			Kind       string
			Metadata   struct{ Namespace, Name string }
			Spec       struct{ Replicas *int32 }
		}
		// Most of a chart is of other kinds, and its CRDs are slow to parse.
		if !workloadKindLine().MatchString(document) || yaml.Unmarshal([]byte(document), &object) != nil {
			continue
		}
		ref := NewRef(object.APIVersion, object.Kind, cmp.Or(object.Metadata.Namespace, record.Namespace, namespace), object.Metadata.Name)
		if n := object.Spec.Replicas; n != nil && *n < 0 {
			// No API server took it.
			continue
		}
		if IsListed(ref) {
			workloads[ref] = Rendered{Replicas: object.Spec.Replicas, LooksUp: record.looksUp(document, ref), Conflict: conflictOver(ref, record.Info.Description)}
		} else if i := slices.IndexFunc(RelatedKinds(), func(kind *Kind) bool { return kind.Matches(ref) }); i >= 0 {
			data, _ := sigsyaml.YAMLToJSON([]byte(document))
			if decoded, err := RelatedKinds()[i].decode(Encoded{APIVersion: object.APIVersion, Kind: object.Kind, Data: data, DefaultNamespace: ref.Namespace}); err == nil {
				related[ref] = decoded
			}
		}
	}
	return workloads, related
}

var workloadKindLine = sync.OnceValue(func() *regexp.Regexp {
	var names []string
	for _, kind := range append(Kinds(), RelatedKinds()...) {
		names = append(names, kind.Name)
	}
	return regexp.MustCompile(`kind"?: *["']?(` + strings.Join(names, "|") + `)\b`)
})

// looksUp searches the document's own template, and the helpers that it may call.
func (record *helmRecord) looksUp(document string, ref Ref) bool {
	lookup := regexp.MustCompile(`\blookup\s+"[^"]*"\s+"` + ref.Kind + `"`)
	for _, template := range record.Chart.Templates {
		if (strings.Contains(document, "/"+template.Name+"\n") || strings.Contains(template.Name, "/_")) && lookup.Match(template.Data) {
			return true
		}
	}
	return false
}

// conflictOver reads Helm's account of a failed apply, which has a part for each
// object and within that for each manager.
func conflictOver(ref Ref, description string) string {
	for part := range strings.SplitSeq(description, "while applying object ") {
		if !strings.HasPrefix(part, ref.Namespace+"/"+ref.Name+" ") || !strings.Contains(part, "Kind="+ref.Kind+":") {
			continue
		}
		for _, conflict := range regexp.MustCompile(`conflicts? with "`).Split(part, -1)[1:] {
			if manager, fields, _ := strings.Cut(conflict, `"`); slices.Contains(strings.Fields(fields), ".spec.replicas") {
				return manager
			}
		}
	}
	return ""
}
