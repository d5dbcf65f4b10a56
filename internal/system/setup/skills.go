package setup

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/mindful-harness/mindful-harness/skills"
)

const skillFile = "SKILL.md"

const stampStart = "\n<!-- Installed by mindful-harness setup, which leaves this file alone once it is edited. "

// stamped ends a skill with its checksum, by which any later version can tell that nobody has edited it.
func stamped(skill []byte) []byte {
	sum := sha256.Sum256(skill)
	return fmt.Appendf(nil, "%s%s%x -->\n", skill, stampStart, sum[:8])
}

func unedited(installed []byte) bool {
	skill, _, _ := bytes.Cut(installed, []byte(stampStart))
	return bytes.Equal(installed, stamped(skill))
}

func (p *plan) skills(dir string) error {
	names, err := fs.Glob(skills.Files, "*/"+skillFile)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := p.skill(dir, name); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) skill(dir, name string) error {
	skill, err := skills.Files.ReadFile(name)
	if err != nil {
		return err
	}
	f, err := load(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	title := "the skill /" + path.Dir(name)
	switch {
	case f.content != nil && !unedited(f.content):
		p.note("%s is kept as it is, since you wrote or edited it.", f.path)
	case p.Remove && f.content != nil:
		f.target = f.path // of a link, only the link goes
		return p.change(f, nil, "remove "+title)
	case !p.Remove && !bytes.Equal(f.content, stamped(skill)):
		return p.change(f, stamped(skill), "install "+title)
	}
	return nil
}
