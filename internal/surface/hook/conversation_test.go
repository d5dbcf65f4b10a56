package hook

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (w world) configure(key, value string) {
	_, err := w.vibe().Configure(key, value)
	w.must(err)
}

func (w world) exchange(prompt, reply string) string {
	w.prompt(prompt)
	return w.send("Stop", map[string]any{"last_assistant_message": reply})
}

func (w world) conversations() int {
	files, _ := os.ReadDir(filepath.Join(w.home, ".vibe-harness", "conversations"))
	return len(files)
}

func TestConversationTextIsInNoFile(t *testing.T) {
	w := newWorld(t)
	w.configure("conversation.enabled", "true")
	w.configure("nudges.push", "true")
	w.start()
	var shown string
	for range 5 {
		shown += w.exchange("Why is the zorblax quuxing?", "The zorblax needs a frobnik while quuxing.")
	}
	w.says(shown, "each other's words") // only if the replies were heard too
	w.must(filepath.WalkDir(w.home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		w.says(strings.ToLower(path+string(data)), "!zorbl", "!quux", "!frobn")
		return err
	}))
	before := w.conversations()
	if w.send("SessionEnd", nil); before != 1 || w.conversations() != 0 {
		t.Errorf("%d conversations were kept, and %d after the end", before, w.conversations())
	}
}

func TestAProjectCannotTurnConversationSignalsOn(t *testing.T) {
	w := newWorld(t)
	w.write(".vibe-harness.json", `{"conversation.enabled": true}`)
	if w.exchange("Fix the parser", "The parser is fixed."); w.conversations() != 0 {
		t.Error("a conversation was kept")
	}
}
