package tools

import (
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"sync"

	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/internal/system/wholefile"
)

const (
	shellsFile = "shells.json"
	maxShells  = 100 // the least recently used is forgotten
)

// A ShellState says how a chat's shell was last seen.
type ShellState string

// The states of a shell.
const (
	ShellIdle    ShellState = "IDLE"
	ShellRunning ShellState = "RUNNING"
	ShellExited  ShellState = "EXITED" // the gateway stopped between commands
	ShellBroken  ShellState = "BROKEN" // a command was cut off, and its outcome is unknown
)

// A ShellStatus is what a chat's shell keeps between commands and restarts.
type ShellStatus struct {
	Session string     `json:"session"`
	Backend string     `json:"backend"`
	Dir     string     `json:"dir"`
	State   ShellState `json:"state"`
}

// shells is the record of the chats' shells. It is a convenience, kept in a
// file; whether a command ran is for the journal to say.
type shells struct {
	cfg     *config.Config
	environ []string
	log     *slog.Logger
	ssh     sshPool

	mu   sync.Mutex
	list []ShellStatus // most recently used last
}

func openShells(cfg *config.Config, environ []string, log *slog.Logger) *shells {
	s := &shells{cfg: cfg, environ: environ, log: log, ssh: sshPool{cfg: cfg.Tools.Exec.SSH}}
	data, err := os.ReadFile(cfg.Home.Workspace(shellsFile))
	if err == nil {
		err = json.Unmarshal(data, &s.list)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		log.Warn("read the shells' directories; they start afresh", "err", err)
	}
	for i := range s.list {
		switch sh := &s.list[i]; sh.State {
		case ShellRunning, ShellBroken:
			sh.State = ShellBroken
		case ShellIdle, ShellExited:
			sh.State = ShellExited
		}
	}
	return s
}

// find returns a session's shell, or a new one. A shell does not outlive a
// change of the configured backend: the owner may have chosen it as a sandbox.
func (s *shells) find(session string) ShellStatus {
	backend := chooseBackend(s.cfg.Tools.Exec)
	for _, sh := range s.status() {
		if sh.Session == session && sh.Backend == backend {
			return sh
		}
	}
	return ShellStatus{session, backend, s.home(backend), ShellIdle}
}

func (s *shells) record(sh ShellStatus, state ShellState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sh.State = state
	s.list = append(slices.DeleteFunc(s.list, func(other ShellStatus) bool { return other.Session == sh.Session }), sh)
	s.list = s.list[max(0, len(s.list)-maxShells):]
	if err := wholefile.Write(s.cfg.Home.Workspace(shellsFile), marshal(s.list)); err != nil {
		s.log.Warn("save the shells' directories", "err", err)
	}
}

func (s *shells) status() []ShellStatus {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.list)
}

func (s *shells) close() { s.ssh.close() }
