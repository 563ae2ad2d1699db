package control

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/hermesgateway/hermes-gateway/internal/store"
)

const defaultLimit = 100

// A Query selects the latest records of one session or task or, with no name, of all.
type Query struct {
	Name string `json:"name"`
	// Limit is 100 if left out.
	Limit int `json:"limit"`
}

func (q Query) limit() int { return cmp.Or(max(q.Limit, 0), defaultLimit) }

// A Session is one line in the list of sessions.
type Session struct {
	Key      string    `json:"key"`
	Turns    int       `json:"turns"`
	LastText string    `json:"lastText"`
	LastAt   time.Time `json:"lastAt"`
}

func (s *Service) sessions(ctx context.Context, q Query) ([]Session, error) {
	list, err := s.Store.Sessions(ctx, q.limit())
	return each(list, func(s store.SessionSummary) Session { return Session{s.Key, s.Turns, s.LastText, s.LastAt.Time()} }), err
}

// A Turn is a message, command or job run with its reply.
type Turn struct {
	Task      string    `json:"task"`
	Session   string    `json:"session"`
	MessageID string    `json:"messageId"`
	Kind      string    `json:"kind"`
	State     string    `json:"state"`
	User      string    `json:"user,omitempty"`
	Text      string    `json:"text"`
	Reply     string    `json:"reply"`
	Tools     string    `json:"tools,omitempty"`
	At        time.Time `json:"at"`
	Ended     time.Time `json:"ended,omitzero"`
}

func turn(t store.Turn) Turn {
	return Turn{
		t.Task(), t.Session, t.MessageID, string(t.Kind), string(t.State), cmp.Or(t.Details.UserName, t.UserID),
		t.Text, t.Reply, t.Tools, t.SentAt.Time(), t.EndedAt.Time(),
	}
}

func (s *Service) turns(ctx context.Context, q Query) ([]Turn, error) {
	turns, err := s.Store.Turns(ctx, q.Name, -1, q.limit())
	return each(turns, turn), err
}

// export returns the files that it wrote.
func (s *Service) export(ctx context.Context, session Named) ([]string, error) {
	list, err := s.Store.Sessions(ctx, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	files := []string{}
	for _, each := range list {
		if session.Name != "" && session.Name != each.Key {
			continue
		}
		path := s.Config.Home.Workspace("sessions", exportName(each.Key))
		if err := s.exportSession(ctx, each.Key, path); err != nil {
			return files, fmt.Errorf("export %s: %w", each.Key, err)
		}
		files = append(files, path)
	}
	if session.Name != "" && len(files) == 0 {
		return nil, fmt.Errorf("no session is named %q: see `hermesd sessions list`", session.Name)
	}
	return files, nil
}

// exportName is safe on every file system. Its hash keeps apart keys that differ only in what it replaces.
func exportName(key string) string {
	safe := strings.Map(func(r rune) rune {
		if r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '-'
	}, key)
	sum := sha256.Sum256([]byte(key))
	return fmt.Sprintf("%.60s-%x.jsonl", safe, sum[:3])
}

func (s *Service) exportSession(ctx context.Context, key, path string) (err error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	buffered := bufio.NewWriter(file)
	out := json.NewEncoder(buffered)
	out.SetEscapeHTML(false)
	for after := int64(0); ; {
		page, err := s.Store.Turns(ctx, key, after, 500)
		if err != nil || len(page) == 0 {
			return errors.Join(err, buffered.Flush())
		}
		for _, t := range page {
			if err := out.Encode(turn(t)); err != nil {
				return err
			}
			after = t.ID
		}
	}
}

// A Step is one row of a task's journal.
type Step struct {
	ID      string    `json:"id"`
	Tool    string    `json:"tool"`
	Summary string    `json:"summary"`
	State   string    `json:"state"`
	Error   string    `json:"error,omitempty"`
	At      time.Time `json:"at"`
}

func (s *Service) steps(ctx context.Context, task Named) ([]Step, error) {
	ops, err := s.Store.Ops(ctx, task.Name)
	return each(ops, func(o store.Op) Step {
		return Step{o.Name(), o.Tool, o.Summary, string(o.State), o.Error, o.CreatedAt.Time()}
	}), err
}

// A Call is one entry of the audit.
type Call struct {
	Task      string    `json:"task"`
	Who       string    `json:"who"`
	Tool      string    `json:"tool"`
	Arguments string    `json:"arguments"`
	Result    string    `json:"result"`
	At        time.Time `json:"at"`
}

func (s *Service) audit(ctx context.Context, q Query) ([]Call, error) {
	entries, err := s.Store.AuditTrail(ctx, q.Name, q.limit())
	return each(entries, func(e store.AuditEntry) Call {
		return Call{e.Task, e.Who, e.Tool, e.Arguments, e.Result, e.CreatedAt.Time()}
	}), err
}

// backup takes an absolute path, or none for a dated file in the home.
func (s *Service) backup(ctx context.Context, file Named) (Named, error) {
	if file.Name == "" {
		file.Name = filepath.Join(string(s.Config.Home), time.Now().In(s.Config.Zone).Format("backup-20060102-150405.db"))
	}
	return file, s.Store.Backup(ctx, file.Name)
}
