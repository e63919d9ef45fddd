// Command krewmanifest fills in the krew manifest for the archives in a folder.
//
//	go run ./hack/krewmanifest TEMPLATE FOLDER > servicescale.yaml
package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"text/template"
)

type archive struct {
	Name, Version, OS, Arch, SHA256 string
}

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: krewmanifest TEMPLATE FOLDER")
		os.Exit(2)
	}
	if err := fill(os.Stdout, os.Args[1], os.DirFS(os.Args[2])); err != nil {
		fmt.Fprintf(os.Stderr, "krewmanifest: %s: %v\n", os.Args[2], err)
		os.Exit(1)
	}
}

func fill(out io.Writer, templatePath string, folder fs.FS) error {
	manifest, err := template.ParseFiles(templatePath)
	if err != nil {
		return err
	}
	archives, err := findArchives(folder)
	if err != nil {
		return err
	}
	return manifest.Execute(out, struct {
		Version  string
		Archives []archive
	}{archives[0].Version, archives})
}

// findArchives returns at least one archive, and all of one version.
func findArchives(folder fs.FS) (archives []archive, _ error) {
	pattern := regexp.MustCompile(`^kubectl-servicescale_(v[^_]+)_([a-z]+)_([a-z0-9]+)\.(?:tar\.gz|zip)$`)
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		parts := pattern.FindStringSubmatch(entry.Name())
		if parts == nil {
			continue
		}
		data, err := fs.ReadFile(folder, entry.Name())
		if err != nil {
			return nil, err
		}
		found := archive{Name: parts[0], Version: parts[1], OS: parts[2], Arch: parts[3], SHA256: fmt.Sprintf("%x", sha256.Sum256(data))}
		if archives = append(archives, found); found.Version != archives[0].Version {
			return nil, fmt.Errorf("there are archives of both %s and %s; remove the old ones", archives[0].Version, found.Version)
		}
	}
	if len(archives) == 0 {
		return nil, fmt.Errorf("no file's name matches %s", pattern)
	}
	return archives, nil
}
