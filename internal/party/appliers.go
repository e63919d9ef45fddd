package party

// otherAppliers are known by their field manager alone.
var otherAppliers = []*Tool{applier("kapp"), applier("Terraform"), applier("pulumi-kubernetes"), applier("werf")}

func applier(manager string) *Tool {
	return &Tool{Name: manager, Managers: []string{manager}, Applies: true}
}
