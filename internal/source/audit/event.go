package audit

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// event is an audit.k8s.io Event.
type event struct {
	AuditID          string    `json:"auditID"`
	Stage            string    `json:"stage"`
	Verb             string    `json:"verb"`
	RequestURI       string    `json:"requestURI"`
	User             user      `json:"user"`
	ImpersonatedUser user      `json:"impersonatedUser"`
	UserAgent        string    `json:"userAgent"`
	ObjectRef        objectRef `json:"objectRef"`
	ResponseStatus   struct {
		Code int `json:"code"`
	} `json:"responseStatus"`
	RequestObject            jsontext.Value `json:"requestObject"`
	ResponseObject           jsontext.Value `json:"responseObject"`
	RequestReceivedTimestamp time.Time      `json:"requestReceivedTimestamp"`
	StageTimestamp           time.Time      `json:"stageTimestamp"`

	// cluster is known only from GKE and AKS.
	cluster cluster
}

type user struct {
	Username string `json:"username"`
	UID      string `json:"uid"`
}

type objectRef struct {
	APIGroup    string `json:"apiGroup"`
	APIVersion  string `json:"apiVersion"`
	Resource    string `json:"resource"`
	Subresource string `json:"subresource"`
	Namespace   string `json:"namespace"`
	Name        string `json:"name"`
	UID         string `json:"uid"`
}

var errNoTime = errors.New("an event has no time")

// unwrap returns nil for an object that neither is nor holds an event.
func unwrap(object []byte) (*event, error) {
	var outer struct {
		event
		// Message is CloudWatch's, and Properties and ResourceID Azure Monitor's. Both carry other logs too.
		Message    jsontext.Value `json:"message"`
		Properties struct {
			Log jsontext.Value `json:"log"`
		} `json:"properties"`
		ResourceID   jsontext.Value `json:"resourceId"`
		ProtoPayload jsontext.Value `json:"protoPayload"`
	}
	if err := json.Unmarshal(object, &outer, lenient); err != nil {
		return nil, err
	}
	e := &outer.event
	if outer.ResourceID.Kind() == '"' {
		resourceID, _ := jsontext.AppendUnquote(nil, outer.ResourceID) // Invalid UTF-8 is replaced.
		e.cluster = aksCluster(string(resourceID))
	}
	if outer.ProtoPayload != nil {
		var err error
		if e, err = fromGKE(object); err != nil {
			return nil, err
		}
	}
	for _, quoted := range []jsontext.Value{outer.Message, outer.Properties.Log} {
		if inner, _ := jsontext.AppendUnquote(nil, quoted); e.AuditID == "" && bytes.HasPrefix(inner, []byte("{")) {
			if err := json.Unmarshal(inner, e, lenient); err != nil {
				return nil, err
			}
		}
	}
	e.StageTimestamp = cmp.Or(e.StageTimestamp, e.RequestReceivedTimestamp)
	switch {
	case e.AuditID == "":
		return nil, nil
	case e.StageTimestamp.Year() < 2000 || e.StageTimestamp.Year() >= 2200:
		return nil, errNoTime
	}
	return e, nil
}

// gkeEntry is a LogEntry of Cloud Audit Logs.
type gkeEntry struct {
	InsertID  string            `json:"insertId"`
	Timestamp time.Time         `json:"timestamp"`
	Labels    map[string]string `json:"labels"`
	Operation struct {
		ID    string `json:"id"`
		First bool   `json:"first"`
		Last  bool   `json:"last"`
	} `json:"operation"`
	Resource struct {
		Labels map[string]string `json:"labels"`
	} `json:"resource"`
	ProtoPayload struct {
		MethodName         string `json:"methodName"`
		ResourceName       string `json:"resourceName"`
		AuthenticationInfo struct {
			PrincipalEmail string `json:"principalEmail"`
		} `json:"authenticationInfo"`
		RequestMetadata struct {
			CallerSuppliedUserAgent string `json:"callerSuppliedUserAgent"`
		} `json:"requestMetadata"`
		Request  jsontext.Value `json:"request"`
		Response jsontext.Value `json:"response"`
		Status   struct {
			Code int `json:"code"`
		} `json:"status"`
	} `json:"protoPayload"`
}

// fromGKE gives an entry of another Google service no ID.
func fromGKE(object []byte) (*event, error) {
	var entry gkeEntry
	if err := json.Unmarshal(object, &entry, lenient); err != nil || !strings.HasPrefix(entry.ProtoPayload.MethodName, "io.k8s.") {
		return &event{}, err
	}
	payload := &entry.ProtoPayload
	e := &event{
		AuditID: cmp.Or(entry.Operation.ID, entry.InsertID), Verb: payload.MethodName[strings.LastIndex(payload.MethodName, ".")+1:],
		User: user{Username: payload.AuthenticationInfo.PrincipalEmail}, UserAgent: payload.RequestMetadata.CallerSuppliedUserAgent,
		RequestObject: payload.Request, ResponseObject: payload.Response, StageTimestamp: entry.Timestamp, cluster: gkeCluster(entry.Resource.Labels),
	}
	if entry.Operation.Last || !entry.Operation.First {
		e.Stage = stageComplete
	}
	// The code is gRPC's.
	if _, isDryRun := entry.Labels["command.gke.io/dryRun"]; payload.Status.Code == 0 && !isDryRun {
		e.ResponseStatus.Code = http.StatusOK
	}
	// GROUP/VERSION/namespaces/NAMESPACE/RESOURCE/NAME/SUBRESOURCE
	if path := append(strings.Split(payload.ResourceName, "/"), "", ""); len(path) >= 7 && path[2] == "namespaces" {
		e.ObjectRef = objectRef{APIGroup: strings.TrimPrefix(path[0], "core"), APIVersion: path[1], Namespace: path[3], Resource: path[4], Name: path[5], Subresource: path[6]}
	}
	return e, nil
}
