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

// archive is one platform's build of a release.
type archive struct {
	Name, Version, OS, Arch, SHA256 string
}

// release is what the template is filled in with.
type release struct {
	Version  string
	Archives []archive
}

// archiveName matches the name of an archive, and captures its version, OS and architecture.
var archiveName = regexp.MustCompile(`^kubectl-servicescale_(v[^_]+)_([a-z]+)_([a-z0-9]+)\.(?:tar\.gz|zip)$`)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: krewmanifest TEMPLATE FOLDER")
		os.Exit(2)
	}
	templatePath := os.Args[1]
	folder := os.Args[2]
	if err := fill(os.Stdout, templatePath, os.DirFS(folder)); err != nil {
		fmt.Fprintf(os.Stderr, "krewmanifest: %s: %v\n", folder, err)
		os.Exit(1)
	}
}

// fill writes the manifest for the archives in a folder.
func fill(out io.Writer, templatePath string, folder fs.FS) error {
	manifest, err := template.ParseFiles(templatePath)
	if err != nil {
		return err
	}
	archives, err := findArchives(folder)
	if err != nil {
		return err
	}
	return manifest.Execute(out, release{Version: archives[0].Version, Archives: archives})
}

// findArchives returns the archives in a folder. It fails unless there is at least one, and all are of one version.
func findArchives(folder fs.FS) ([]archive, error) {
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, err
	}
	var archives []archive
	for _, entry := range entries {
		parts := archiveName.FindStringSubmatch(entry.Name())
		if parts == nil {
			continue
		}
		data, err := fs.ReadFile(folder, entry.Name())
		if err != nil {
			return nil, err
		}
		found := archive{
			Name:    entry.Name(),
			Version: parts[1],
			OS:      parts[2],
			Arch:    parts[3],
			SHA256:  fmt.Sprintf("%x", sha256.Sum256(data)),
		}
		if len(archives) > 0 && found.Version != archives[0].Version {
			return nil, fmt.Errorf("there are archives of both %s and %s; remove the old ones", archives[0].Version, found.Version)
		}
		archives = append(archives, found)
	}
	if len(archives) == 0 {
		return nil, fmt.Errorf("no file's name matches %s", archiveName)
	}
	return archives, nil
}
