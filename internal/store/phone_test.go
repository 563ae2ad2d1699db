package store

import (
	"errors"
	"path/filepath"
	"testing"
)

func TestOnePhonesRowsAreNotAnothers(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	s, err := Open(ctx, filepath.Join(t.TempDir(), "phones.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	work, home := s.Phone("work"), s.Phone("home")
	seen := AppMap{Screens: []AppScreen{{App: "a.b", Fingerprint: "f"}}}
	question, err := work.OpenApproval(ctx, "t1", "ok?")
	err = errors.Join(err,
		s.CloseApproval(ctx, question, ApprovalApproved, "me", &StandingPermit{Phone: "work", Holder: "owner", Kind: "app", Value: "a.b"}),
		work.BarPIN(ctx),
		work.KeepShortcut(ctx, Shortcut{Name: "wifi"}, "request", ""),
		work.AddEpisode(ctx, Episode{Request: "request"}, seen, ""),
		// Nothing that is undone on one phone may touch the other.
		home.KeepShortcut(ctx, Shortcut{Name: "wifi"}, "request", ""),
		home.DropShortcut(ctx, "wifi"),
		home.ResetPIN(ctx),
		home.PruneAppMaps(ctx, Now()+1000))
	if err != nil {
		t.Fatal(err)
	}
	for phone, want := range map[Phone]int{work: 1, home: 0} {
		barred, _ := phone.PINBarred(ctx)
		permits, _ := phone.PermitsOf(ctx, "owner")
		shortcuts, _ := phone.Shortcuts(ctx)
		requests, _ := phone.LearnedRequests(ctx)
		episodes, _ := phone.Episodes(ctx, Episode{})
		appMap, _ := phone.MapOf(ctx, "a.b")
		got := [...]int{len(permits), len(shortcuts), len(requests), len(episodes), len(appMap.Screens)}
		if got != [...]int{want, want, want, want, want} || barred != (want == 1) {
			t.Errorf("%s has %v rows, and its PIN is barred: %t", phone.Name, got, barred)
		}
	}

	job, err := s.AddJob(ctx, Job{Phone: "work"})
	if err == nil {
		_, err = s.FireJob(ctx, job.ID, func(j *Job, _ bool) (Firing, error) {
			return Firing{Turn: &Turn{Kind: KindJob, Session: j.Session()}, Run: JobRun{JobID: j.ID}}, nil
		})
	}
	turn, _, claimErr := s.Claim(ctx, job.Session())
	if err != nil || claimErr != nil || turn.Phone != "work" {
		t.Errorf("a job of the work phone runs on %q: %v, %v", turn.Phone, err, claimErr)
	}
}
