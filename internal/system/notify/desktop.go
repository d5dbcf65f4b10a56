package notify

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

const desktopBytes = 1000

// The scripts are constants: the text reaches them as data, in the environment.
const (
	macScript = `ObjC.import('stdlib'); const app = Application.currentApplication(); app.includeStandardAdditions = true;
app.displayNotification($.getenv('MINDFUL_BODY'), {withTitle: $.getenv('MINDFUL_TITLE')})`
	windowsScript = `$ErrorActionPreference = 'Stop'; ` +
		`$m = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]; ` +
		`$x = $m::GetTemplateContent([Windows.UI.Notifications.ToastTemplateType]::ToastText02); $t = $x.GetElementsByTagName('text'); ` +
		`$null = $t.Item(0).AppendChild($x.CreateTextNode($env:MINDFUL_TITLE)); ` +
		`$null = $t.Item(1).AppendChild($x.CreateTextNode($env:MINDFUL_BODY)); ` +
		`$m::CreateToastNotifier('{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe')` +
		`.Show([Windows.UI.Notifications.ToastNotification]::new($x))`
)

func desktopCommand(system string, m Message) (args, env []string) {
	body := fit(m.Body, desktopBytes)
	env = []string{"MINDFUL_TITLE=" + m.Title, "MINDFUL_BODY=" + body}
	switch system {
	case "darwin":
		return []string{"osascript", "-l", "JavaScript", "-e", macScript}, env
	case "windows":
		return []string{"powershell", "-NoProfile", "-NonInteractive", "-Command", windowsScript}, env
	}
	// The body is markup, and notify-send first expands backslashes in it.
	body = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`).Replace(body)
	title := strings.NewReplacer("<", "‹", ">", "›").Replace(m.Title)
	return []string{"notify-send", "--app-name=Mindful Harness", "--", title, body}, nil
}

func showOnDesktop(ctx context.Context, m Message) error {
	args, env := desktopCommand(runtime.GOOS, m)
	cmd := exec.CommandContext(ctx, args[0], args[1:]...) //nolint:gosec // a fixed program, and no shell
	cmd.Env, cmd.WaitDelay = append(os.Environ(), env...), time.Second
	if err := cmd.Run(); err != nil {
		return fault.Failed(fmt.Sprintf("%s failed: %v", args[0], err), "check that it is installed, and that you are logged in to a desktop")
	}
	return nil
}
