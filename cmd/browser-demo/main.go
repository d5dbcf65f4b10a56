// Command browser-demo builds the browser demo into a folder. Run it from within a clone:
//
//	go run ./cmd/browser-demo -out site
package main

import (
	"bytes"
	"compress/gzip"
	"embed"
	"encoding/base64"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const module = "github.com/mindful-harness/mindful-harness"

//go:embed site
var site embed.FS

func main() {
	out := flag.String("out", "site", "the folder to build into")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "browser-demo: name the folder with -out")
		os.Exit(2)
	}
	size, err := build(*out)
	if err != nil {
		fmt.Fprintln(os.Stderr, "browser-demo:", err)
		os.Exit(1)
	}
	fmt.Printf("Built %.1f MB. Open %s\n", float64(size)/1e6, filepath.Join(*out, "index.html"))
}

func build(out string) (size int, err error) {
	files, err := gather()
	if err != nil {
		return 0, err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return 0, err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(out, name), content, 0o644); err != nil {
			return 0, err
		}
		size += len(content)
	}
	return size, nil
}

func gather() (map[string][]byte, error) {
	goroot, err := goTool("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	clone, err := goTool("list", "-m", "-f", "{{.Dir}}", module)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, path := range []string{filepath.Join(goroot, "lib/wasm/wasm_exec.js"), filepath.Join(clone, "internal/surface/page/style.css")} {
		if files[filepath.Base(path)], err = os.ReadFile(path); err != nil {
			return nil, err
		}
	}
	for _, name := range []string{"index.html", "demo.css", "load.js"} {
		if files[name], err = site.ReadFile("site/" + name); err != nil {
			return nil, err
		}
	}
	files["core.js"], err = core()
	return files, err
}

// core compiles the WebAssembly and packs it into a script.
func core() ([]byte, error) {
	scratch, err := os.MkdirTemp("", "browser-demo")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "core.wasm")
	if _, err := goTool("build", "-trimpath", "-ldflags=-s -w", "-o", path, module+"/cmd/browser-demo/wasm"); err != nil {
		return nil, err
	}
	wasm, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, err = zipper.Write(wasm)
	err = errors.Join(err, zipper.Close())
	return fmt.Appendf(nil, "var packedCore = \"%s\";\n", base64.StdEncoding.EncodeToString(packed.Bytes())), err
}

func goTool(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0"), os.Stderr
	said, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(said)), nil
}
