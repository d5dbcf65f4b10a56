package web

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
	"github.com/mindful-harness/mindful-harness/internal/system/notify"
)

type settingsView struct {
	Judge                  judgeView
	Local, Model, Delivery []*formField
	Offer                  string
	Usage                  app.Usage
	Channels               []app.Channel
}

// settingFields are the settings that a page can change. One that runs a command is not among them.
func settingFields() (local, model, delivery []*formField) {
	return []*formField{
		{Name: config.Meaning, Label: "Local models", Choices: []formChoice{{"english", "English"}, {"multilingual", "Many languages"}, {config.MeaningOff, "None"}}},
	}, []*formField{
		{Name: config.ModelJudge, Label: "It judges new passages", Choices: []formChoice{{"off", "Only when I ask"}, {"on", "As they come"}}},
		{Name: config.Provider, Label: "Provider", Choices: []formChoice{{"claude", "Claude Code’s login"}, {"anthropic", "Anthropic, with a key"}, {"openai", "OpenAI, Ollama or the like"}}},
		{Name: config.BaseURL, Label: "Its address", Hint: "Blank for the provider’s own.", Example: "http://localhost:11434/v1"},
		{Name: "key", Label: "Its key", Shape: "secret", Hint: "Kept in this computer’s keyring. Blank keeps the one that it has."},
		{Name: config.IngestionModel, Label: "The model that judges"},
		{Name: config.HandsModel, Label: "The model that challenges"},
		{Name: config.DailyCost, Label: "Most dollars a day", Shape: "short"},
		{Name: config.DailyCalls, Label: "Most calls a day", Shape: "short"},
		{Name: config.InputPrice, Label: "Dollars for a million tokens sent", Shape: "short", Hint: "Needed for a hosted model whose price is not known."},
		{Name: config.OutputPrice, Label: "Dollars for a million tokens received", Shape: "short"},
	}, []*formField{
		{Name: config.BriefTime, Label: "The daily brief is sent at", Shape: "short", Hint: "A time, or off."},
		{Name: config.QuietHours, Label: "Quiet hours", Hint: "Such as 22:00-07:00, or none."},
	}
}

func (s *server) settingsPage(w http.ResponseWriter, r *http.Request) {
	const daysOfSpending = 14
	ctx, a := r.Context(), mine(r.Context())
	v := settingsView{Offer: app.ModelOffer}
	v.Local, v.Model, v.Delivery = settingFields()
	settings, err := a.Settings(ctx)
	if err == nil {
		v.Judge, err = s.judgeNow(ctx, "/settings")
	}
	if err == nil {
		v.Usage, err = a.Usage(ctx, daysOfSpending)
	}
	if err == nil && a.Caller().Can(app.ManageChannels) {
		v.Channels, err = a.Channels(ctx)
	}
	if err != nil {
		s.fail(w, r, err)
		return
	}
	for _, field := range slices.Concat(v.Local, v.Model, v.Delivery) {
		setting, _ := settings.Find(field.Name) // the key is none
		if field.Value = setting.Value; setting.Override() != "" {
			field.Hint = "The server’s " + setting.Variable + " decides this, whatever is saved here."
		}
	}
	s.render(w, r, http.StatusOK, "settings.html", "Settings", v)
}

// saveSettings checks every value before it stores any, and stores only those that have changed.
func (s *server) saveSettings(ctx context.Context, form url.Values) (string, error) {
	a := mine(ctx)
	settings, err := a.Settings(ctx)
	if err != nil {
		return "", err
	}
	var changes [][2]string
	local, model, delivery := settingFields()
	for _, field := range slices.Concat(local, model, delivery) {
		setting, unknown := settings.Find(field.Name)
		if value := strings.TrimSpace(form.Get(field.Name)); unknown == nil && form.Has(field.Name) && value != setting.Value {
			if err := setting.Check(value); err != nil {
				return "", fmt.Errorf("%s: %w", field.Label, err)
			}
			changes = append(changes, [2]string{field.Name, value})
		}
	}
	if key := strings.TrimSpace(form.Get("key")); key != "" {
		if err := a.Caller().Needs(app.ConfigureModels); err != nil {
			return "", err
		}
		after := maps.Clone(settings)
		for _, change := range changes {
			after[change[0]] = change[1]
		}
		if app.KeyringForModel(after).Store(key) != nil {
			return "", errNoKeyring
		}
		changes = append(changes, [2]string{config.KeyFrom, config.InKeyring})
	}
	for _, change := range changes {
		if _, err := a.Configure(ctx, change[0], change[1]); err != nil {
			return "", err
		}
	}
	if changes == nil {
		return "Nothing was different.", nil
	}
	return "Saved.", nil
}

func (s *server) useFoundModel(ctx context.Context, form url.Values) (string, error) {
	if !form.Has("ollama") && !form.Has("claude") {
		return "", fault.Invalid("no model was named", "use a button on the page")
	}
	return "Your model now judges new passages.", mine(ctx).UseModel(ctx, strings.TrimSpace(form.Get("ollama")))
}

func (s *server) changeChannel(ctx context.Context, form url.Values) (string, error) {
	a, name := mine(ctx), form.Get("name")
	switch form.Get("do") {
	case "test":
		return "Sent a test to " + name + ".", a.TestChannel(ctx, name)
	case "remove":
		_, account, err := a.RemoveChannel(ctx, name)
		if account != "" && credential.Delete(account) != nil {
			return "Removed " + name + ". Its secret is still in the keyring, which is missing or locked.", err
		}
		return "Removed " + name + ".", err
	}
	to := notify.Channel{Kind: notify.Kind(form.Get("kind"))}
	if to.Kind != notify.Desktop {
		to.Target = form.Get("target")
	}
	if to.Kind == notify.Mail {
		to.Server, to.User = strings.TrimSpace(form.Get("server")), strings.TrimSpace(form.Get("user"))
		if password := form.Get("password"); password != "" {
			if to.Password = credential.NewRef(); to.Password.Store(password) != nil {
				return "", errNoKeyring
			}
		}
	}
	added, err := a.AddChannel(ctx, "", form.Get("takes"), to)
	if err != nil {
		_ = to.Password.Discard() // the refusal matters more
	}
	return "Added " + added.Name + ". Test it to be sure.", err
}
