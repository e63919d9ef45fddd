package audit

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestWhichFilesAreOfOneCluster(t *testing.T) {
	type files = map[string]string
	withUID := func(second int) string {
		return entry{second: second, response: `{"kind":"Deployment","metadata":{"name":"web","uid":"u"}}`}.line()
	}
	person := func(second int) string { return entry{second: second, userUID: "same"}.line() }
	for name, test := range map[string]struct {
		files files
		want  bool
	}{
		"nothing in common":             {files{"a.log": scale(1), "b.log": scale(2)}, false},
		"a ServiceAccount's UID":        {files{"a.log": scale(1) + readBy("u", 1), "b.log": scale(2) + readBy("u", 2)}, true},
		"a person's UID":                {files{"a.log": person(1), "b.log": person(2)}, false},
		"an object's UID":               {files{"a.log": withUID(1), "b.log": withUID(2)}, true},
		"a request":                     {files{"a.log": scale(1) + scale(2), "b.log": scale(2) + scale(3)}, true},
		"rotated by logrotate":          {files{"audit.log.1.gz": gzipped(scale(1)), "audit.log": scale(2)}, true},
		"rotated by the API server":     {files{"audit-2030-01-01T00-00-01.000.log": scale(1), "audit.log": scale(2)}, true},
		"named as rotated, overlapping": {files{"audit.log.1": scale(1) + scale(9), "audit.log": scale(5)}, false},
		"numbered for their regions":    {files{"audit-us-east-1.log": scale(1), "audit-us-east-2.log": scale(2)}, false},
		"concatenated, overlapping":     {files{"a.log": scale(1) + scale(9) + scale(5)}, false},
		"concatenated, newest first":    {files{"a.log": scale(8) + scale(9) + scale(1)}, true},
	} {
		t.Run(name, func(t *testing.T) {
			log, err := Read(t.Context(), []string{saveFiles(t, test.files)}, nil, everything)
			if err != nil {
				t.Fatal(err)
			}
			first := log.Requests[0]
			last := log.Requests[len(log.Requests)-1]
			if first.Source == last.Source {
				t.Fatalf("all requests are of %s", first.Source)
			}
			if got := first.Source.IsJoinedTo(last.Source); got != test.want {
				t.Errorf("%s is joined to %s: %t", first.Source, last.Source, got)
			}
		})
	}
}

func TestAControllerWithTwoUIDs(t *testing.T) {
	oneAfterTheOther := readBy("old", 1) + readBy("new", 5)
	for name, test := range map[string]struct {
		arg, text   string
		wantRefusal bool
	}{
		"in a cluster with no name":   {"-", oneAfterTheOther, true},
		"in a named one, built again": {"east=-", oneAfterTheOther, false},
		"in a named one, at once":     {"east=-", oneAfterTheOther + readBy("old", 9), true},
	} {
		_, err := Read(t.Context(), []string{test.arg}, strings.NewReader(test.text), everything)
		isRefused := err != nil && strings.Contains(err.Error(), HowToSeparate)
		if isRefused != test.wantRefusal || isRefused != (err != nil) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// gkeScale returns a GKE entry for a scale of deployment/web in a project's cluster "east", with more members at its top.
func gkeScale(project string, grpcCode int, more string) string {
	return fmt.Sprintf(`{"insertId":"a","timestamp":"2030-01-01T00:00:01Z",%s`+
		`"resource":{"labels":{"project_id":%q,"location":"us","cluster_name":"east"}},`+
		`"protoPayload":{"methodName":"io.k8s.apps.v1.deployments.scale.patch","status":{"code":%d},`+
		`"resourceName":"apps/v1/namespaces/shop/deployments/web/scale"}}`+"\n", more, project, grpcCode)
}

func TestTheContextsOfCloudLogs(t *testing.T) {
	aks := func(resourceID string, second int) string {
		return fmt.Sprintf(`{"resourceId":%q,"properties":{"log":%q}}`+"\n", resourceID, scale(second))
	}
	const west = "/subscriptions/s/resourceGroups/g/providers/Microsoft.ContainerService/managedClusters/west"
	for name, test := range map[string]struct {
		text string
		want []string
	}{
		"GKE":                      {gkeScale("p", 0, ""), []string{"east"}},
		"GKE, with namesakes":      {gkeScale("p", 0, "") + gkeScale("q", 0, ""), []string{"p/us/east", "q/us/east"}},
		"GKE, in two regions":      {gkeScale("p", 0, "") + strings.Replace(gkeScale("p", 0, ""), `"us"`, `"eu"`, 1), []string{"p/us/east", "p/eu/east"}},
		"GKE, refused":             {gkeScale("p", 7, ""), nil},
		"GKE, a dry run":           {gkeScale("p", 0, `"labels":{"command.gke.io/dryRun":"All"},`), nil},
		"GKE, only started":        {gkeScale("p", 0, `"operation":{"first":true},`), nil},
		"GKE, started and ended":   {gkeScale("p", 0, `"operation":{"first":true,"last":true},`), []string{"east"}},
		"AKS, in either case":      {aks(west, 1) + aks(strings.ToUpper(west), 2), []string{"west", "west"}},
		"the API server's own log": {scale(1), []string{""}},
	} {
		var got []string
		for _, request := range readText(t, test.text, everything).Requests {
			got = append(got, request.Context)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestGKEResourceNames(t *testing.T) {
	for resourceName, want := range map[string]objectRef{
		"apps/v1/namespaces/shop/deployments/web/scale": {
			APIGroup: "apps", APIVersion: "v1", Namespace: "shop", Resource: "deployments", Name: "web", Subresource: "scale",
		},
		"core/v1/namespaces/shop/replicationcontrollers": {APIVersion: "v1", Namespace: "shop", Resource: "replicationcontrollers"},
		"core/v1/namespaces/shop":                        {},
		"core/v1/nodes/a/status":                         {},
	} {
		if got := parseGKEResourceName(resourceName); got != want {
			t.Errorf("%s: got %+v", resourceName, got)
		}
	}
}
