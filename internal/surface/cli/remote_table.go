package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

// A place says where a command runs when the Mind is on a server. A command or
// a flag that the table does not name runs nowhere.
type place struct {
	local   bool
	refused string // why it cannot run at all

	onServer bool
	needs    app.Right // to start it; what it goes on to do may need more
	flags    string    // those that the server takes
	kept     string    // those for the client's half, which are not sent
}

func places() map[string]place {
	const (
		entry    = "rests-on stakes drop because "
		ownFiles = "it works on the server's own files"
		ownWork  = "it needs the Mind's own file or database"
	)
	tripwires := "from expect-from by cue review-by "
	for kind := range new(tripwire.Rules).Listed {
		if !kind.ReadsFiles() {
			tripwires += kind.Flag() + " "
		}
	}
	claim := entry + tripwires + "confidence framing revise-if cite suggest "
	as := func(right app.Right, flags string) place { return place{onServer: true, needs: right, flags: flags} }
	table := map[string]place{
		"assume":  as(app.ChangeMind, entry+tripwires+"framing revise-if cite suggest alt"),
		"believe": as(app.ChangeMind, claim+"alt"), "know": as(app.ChangeMind, claim+"alt"), "decide": as(app.ChangeMind, claim+"over next"),
		"ask": as(app.ChangeMind, entry+tripwires+"key routed-to"), "opportunity": as(app.ChangeMind, entry+"key enables"),
		"idea": as(app.ChangeMind, entry+"key connects"), "judge": as(app.ChangeMind, "supports challenges unrelated quote because"),
		"act": as(app.ChangeMind, "context approve"), "ingest": as(app.ChangeMind, "source content from-stdin with-llm with-junk"),

		"brief": as(app.ReadMind, "as-of format since"), "list": as(app.ReadMind, "as-of open"), "why": as(app.ReadMind, "as-of all"),
		"items": as(app.ReadMind, "as-of limit offset source"), "recall": as(app.ReadMind, "as-of limit offset sender source since until"), "categories": as(app.ReadMind, "all"),
		"show": {onServer: true, needs: app.ReadMind, flags: "as-of title", kept: "output open"},

		"snooze": as(app.AnswerAlerts, "because until for all"), "settle": as(app.AnswerAlerts, "because true false"),
		"challenge": as(app.AskModel, "no-model"), "investigate": as(app.AskModel, "no-model"), "hands": as(app.ReadModelWork, "limit"),
		"distill": as(app.ReadModelWork, "show rejections"), "usage": as(app.SeeSpending, "days"), "sync": as(app.ManageSources, "with-llm"),
		"source add": as(app.ManageSources, "name since every with-junk select"),

		"forget": as(app.ForgetItems, "sender from source yes"), "reset": as(app.ResetMind, "yes"), "jobs cancel": as(app.ManageJobs, "all"),
		"agents allow": as(app.OpenSources, "all"), "agents deny": as(app.OpenSources, "all"), "token create": as(app.ManageTokens, "role"),
		"export": {onServer: true, needs: app.ExportMind, flags: "format", kept: "output"},
	}
	add := func(p place, names string) {
		for name := range strings.SplitSeq(names, ", ") {
			table[name] = p
		}
	}
	add(as(app.ReadMind, "as-of"), "status, alerts, alarms, drift, vitals")
	add(as(app.ReadMind, ""), "adage, review, doctor, agents")
	add(as(app.ChangeMind, entry+"key"), "notice, wonder")
	add(as(app.AnswerAlerts, "because all"), "keep, dismiss")
	add(as(app.AnswerAlerts, "because"), "retire, answer, pursue")
	add(as(app.AcceptProposals, ""), "accept")
	add(as(app.UndoOwn, ""), "undo")
	add(as(app.RunJobs, ""), "jobs")
	add(as(app.ManageJobs, ""), "jobs retry")
	add(as(app.ListSources, ""), "source, source list")
	add(as(app.ManageSources, ""), "source test, source pause, source resume, source remove")
	add(as(app.ReadSettings, ""), "config")
	add(as(app.ManageTokens, ""), "token, token list, token revoke")
	add(place{local: true}, "import, mcp, api") // each has a route of its own
	add(place{local: true}, "check, demo, meaning, vibe, pulse, setup, version, hook, statusline, help, completion, service status, service uninstall")
	add(place{local: true}, cobra.ShellCompRequestCmd)
	add(place{refused: ownWork}, "serve, worker, service, minds")
	add(place{refused: ownFiles}, "backup")
	add(place{refused: "it reads this machine's files; the server's web app takes documents"}, "init, harvest")
	add(place{refused: "channels use the server's own commands and passwords"}, "notify")
	return table
}

// refusedFlags says why no server takes each of these.
func refusedFlags() map[string]string {
	const files, login = "a server cannot see this machine's files", "only the server's operator can add a source that logs in or reads files"
	refused := map[string]string{
		"project": files, "shared": files, "model": "the server's operator chooses the models",
		"user": login, "password-env": login, "password-command": login, "oauth": login, "ca-file": login, "mailbox": login, "ignore": login,
		"server": login, "client-id": login, "client-file": login, "device-code": login, "tenant": login, "oauth-server": login, "oauth-scope": login, "token-file": login,
		"state": "the token says which Mind", "mind": "the token says which Mind",
	}
	for _, kind := range tripwire.Kinds {
		if kind.ReadsFiles() {
			refused[kind.Flag()] = files
		}
	}
	return refused
}

func nameOf(cmd *cobra.Command) string {
	return strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()+" ")
}

// placeOf lets a subcommand stay local or be refused with its parent, but never go to the server with it.
func placeOf(cmd *cobra.Command) place {
	table := places()
	if p, ok := table[nameOf(cmd)]; ok {
		return p
	}
	parent, _, _ := strings.Cut(nameOf(cmd), " ")
	return place{local: table[parent].local, refused: table[parent].refused}
}

func (p place) check(cmd *cobra.Command) error {
	if p.onServer {
		return nil
	}
	return fault.Invalid("`"+nameOf(cmd)+"` does not run through a server: "+cmp.Or(p.refused, "it is for the machine that you work on"),
		"its operator can run it there, with the Mind's own --state")
}

func (p place) keeps(flag string) bool {
	return flag == "state" || flag == "mind" || slices.Contains(strings.Fields(p.kept), flag)
}

func (p place) checkFlag(flag string) error {
	if flag == "json" || slices.Contains(strings.Fields(p.flags), flag) {
		return nil
	}
	return fault.Invalid("--"+flag+" does not work through a server: "+cmp.Or(refusedFlags()[flag], "it is for the machine that you work on"), "leave it out")
}
