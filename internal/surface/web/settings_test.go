package web

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/zalando/go-keyring"

	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

func TestSettingsAreSavedTogetherOrNotAtAll(t *testing.T) {
	keyring.MockInit()
	s := newFormSite(t)
	form := url.Values{config.DailyCalls: {"77"}, config.DailyCost: {"lots"}, "key": {"hunter2"}}
	s.ask("/settings", form, http.StatusUnprocessableEntity, "Most dollars a day")
	if strings.Contains(s.ask("/settings", nil, http.StatusOK), "calls of 77") {
		t.Error("half of the form was saved")
	}
	form.Set(config.DailyCost, "3")
	s.ask("/settings", form, http.StatusSeeOther, "Saved")
	if strings.Contains(s.ask("/settings", nil, http.StatusOK, "calls of 77", "of $3.00"), "hunter2") {
		t.Error("the key was sent back")
	}
}

func TestAChannelIsAddedTestedAndRemoved(t *testing.T) {
	var calls atomic.Int32
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	defer hook.Close()
	keyring.MockInit()
	s := newFormSite(t)
	s.ask("/settings/channel", url.Values{"kind": {"webhook"}, "target": {hook.URL}, "takes": {"both"}}, http.StatusSeeOther, "Added webhook")
	if s.ask("/settings/channel", url.Values{"name": {"webhook"}, "do": {"test"}}, http.StatusSeeOther); calls.Load() != 1 {
		t.Errorf("the webhook had %d calls", calls.Load())
	}
	s.ask("/settings/channel", url.Values{"name": {"webhook"}, "do": {"remove"}}, http.StatusSeeOther)
	s.ask("/settings", nil, http.StatusOK, "until you add a channel")
}
