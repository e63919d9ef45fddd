package workload

import corev1 "k8s.io/api/core/v1"

// ConfigMapKind describes the ConfigMap, of which only a few say something about a count.
var ConfigMapKind = &Kind{
	Versions: []string{"v1"}, Name: "ConfigMap", Resource: "configmaps", BuiltIn: true, decode: decodeConfigMap,
}

func decodeConfigMap(in Encoded) (Object, error) {
	var configMap corev1.ConfigMap
	if err := Unmarshal(in, &configMap); err != nil {
		return nil, ErrIrrelevant
	}
	if isHelmRecord(&configMap.ObjectMeta) {
		return newHelmRevision(in, &configMap.ObjectMeta, []byte(configMap.Data[helmRecordKey])), nil
	}
	if configMap.Name == argoCDConfigMap {
		return newArgoCDSettings(newMeta(in, &configMap.ObjectMeta), configMap.Data), nil
	}
	return nil, ErrIrrelevant
}
