package source

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

const trialRepository = "--output=a b"

func (d *diskTrial) git(args ...string) string {
	d.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Ann", "-c", "user.email=ann@a.example"}, args...)...)
	cmd.Dir, cmd.Env = d.path(trialRepository), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + d.dir, "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		d.Fatalf("git %v: %s", args, out)
	}
	return strings.TrimSpace(string(out))
}

func (d *diskTrial) commit(subject string) {
	d.git("commit", "--allow-empty", "--date=2026-03-01T10:00:00+05:30", "-m", subject, "-m", "Why.")
}

func newGitTrial(t *testing.T) *diskTrial {
	d := newDiskTrial(t)
	d.write(trialRepository+"/HEAD", "a file with the name of a ref")
	d.git("init", "-b", "main")
	d.open(Spec{Kind: Git, Location: trialRepository})
	return d
}

func TestGitSurvivesBranchesAndRebases(t *testing.T) {
	d := newGitTrial(t)
	d.finds("", 0)
	d.commit("one")
	d.commit("two")
	first := d.git("rev-parse", "main~")
	d.must(d.read(1))
	if it := d.items[0]; it.ExternalID != first || it.Title != "one" || it.Text != "one\n\nWhy." ||
		it.Author != "Ann <ann@a.example>" || it.Time.Format(time.RFC3339) != "2026-03-01T10:00:00+05:30" {
		t.Errorf("the first is %+v", it)
	}
	d.finds("two", 0)
	d.git("switch", "-c", "side", first)
	d.finds("", 0)
	d.commit("aside")
	d.finds("aside", 0)
	before := d.items[0]
	d.git("switch", "main")
	d.finds("", 0)
	d.git("rebase", "main", "side")
	d.git("update-ref", "-d", "ORIG_HEAD")
	d.git("reflog", "expire", "--expire=now", "--all")
	d.git("gc", "--prune=now")
	d.finds("aside", 0)
	if after := d.items[0]; after.Digest != before.Digest || after.ExternalID == before.ExternalID {
		t.Errorf("%+v should be %+v under a new hash", after, before)
	}
	if said, err := d.reader.Test(t.Context()); said != "3 commits" {
		t.Error(said, err)
	}
	t.Setenv("PATH", d.dir)
	d.fails(d.read(0), "install git")
}

func TestARepositoryCannotRunPrograms(t *testing.T) {
	d := newGitTrial(t)
	d.commit("one")
	header, _, _ := strings.Cut(d.git("cat-file", "commit", "main"), "\n\n")
	d.write("signed", header+"\ngpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----\n\nsigned\n")
	d.git("update-ref", "refs/heads/main", d.git("hash-object", "-t", "commit", "-w", d.path("signed")))
	program := d.path("program")
	d.must(os.WriteFile(program, []byte("#!/bin/sh\n: >\"$0.ran\"\n"), 0o700))
	for _, key := range []string{"gpg.program", "core.pager", "diff.external", "remote.origin.uploadpack", "core.fsmonitor"} {
		d.git("config", key, program)
	}
	d.git("config", "log.showSignature", "true")
	d.git("config", "remote.origin.url", d.dir)
	d.git("config", "remote.origin.promisor", "true")
	d.cursor = []byte(`{"tips":["` + strings.Repeat("ab", 20) + `","--all"]}`)
	d.finds("signed", 0)
	if _, err := os.Stat(program + ".ran"); err == nil {
		t.Error("the repository's program ran")
	}
}
