package control

import (
	"github.com/hermesgateway/hermes-gateway/internal/backup"
	"github.com/hermesgateway/hermes-gateway/internal/phone/shortcuts"
)

// The operations, each with the name under which it is served.
var (
	GetStatus  = Op[None, Status]{"status", (*Service).Status}
	GetProcess = Op[None, Process]{"process", (*Service).process}
	GetStats   = Op[StatsQuery, Stats]{"stats", (*Service).Stats}
	Say        = Op[ChatMessage, Accepted]{"chat", (*Service).Say}

	Backup        = Op[Named, backup.Summary]{"backup", (*Service).backup}
	CheckDatabase = Op[None, None]{"database/check", (*Service).checkDatabase}

	ListPeople = Op[None, People]{"pairing/list", (*Service).people}
	Pair       = Op[PairRequest, Person]{"pairing/approve", (*Service).pair}
	Unpair     = Op[Named, Person]{"pairing/revoke", (*Service).unpair}

	ListTokens  = Op[None, []Token]{"token/list", (*Service).tokens}
	CreateToken = Op[Token, Token]{"token/create", (*Service).createToken}
	RevokeToken = Op[Named, None]{"token/revoke", (*Service).revokeToken}

	ListApprovals = Op[None, Approvals]{"approvals/list", (*Service).approvals}
	Answer        = Op[Reply, None]{"approvals/answer", (*Service).answer}
	Forget        = Op[Named, None]{"approvals/forget", (*Service).forget}

	ListSessions   = Op[Query, []Session]{"sessions/list", (*Service).sessions}
	ListTurns      = Op[Query, []Turn]{"sessions/turns", (*Service).turns}
	ExportSessions = Op[Named, []string]{"sessions/export", (*Service).export}
	RemoveSession  = Op[Named, Count]{"sessions/remove", (*Service).removeSession}
	ListSteps      = Op[Named, []Step]{"task/steps", (*Service).steps}
	ListAudit      = Op[Query, []Call]{"audit", (*Service).audit}

	Send       = Op[Outgoing, None]{"send", (*Service).send}
	ListUnsent = Op[Query, []Unsent]{"outbox/list", (*Service).unsent}
	Resend     = Op[IDs, Count]{"outbox/resend", (*Service).resend}
	Dismiss    = Op[IDs, Count]{"outbox/dismiss", (*Service).dismiss}

	ListJobs    = Op[None, []Job]{"cron/list", (*Service).Jobs}
	AddJob      = Op[JobRequest, Job]{"cron/add", (*Service).AddJob}
	EditJob     = Op[JobRequest, Job]{"cron/edit", (*Service).EditJob}
	PauseJob    = Op[JobRequest, Job]{"cron/pause", (*Service).PauseJob}
	ResumeJob   = Op[JobRequest, Job]{"cron/resume", (*Service).ResumeJob}
	SkipJob     = Op[JobRequest, Job]{"cron/skip", (*Service).SkipJob}
	RemoveJob   = Op[JobRequest, Job]{"cron/remove", (*Service).RemoveJob}
	RunJob      = Op[JobRequest, Turn]{"cron/run", (*Service).RunJob}
	ListJobRuns = Op[Query, []JobRun]{"cron/runs", (*Service).JobRuns}

	ListSkills = Op[SkillsQuery, SkillList]{"skills/list", (*Service).ListSkills}

	ListShortcuts  = Op[None, []shortcuts.Info]{"shortcuts/list", (*Service).shortcuts}
	ShowShortcut   = Op[Named, string]{"shortcuts/show", (*Service).showShortcut}
	RemoveShortcut = Op[Named, None]{"shortcuts/remove", (*Service).removeShortcut}
	CheckShortcuts = Op[[]string, Count]{"shortcuts/check", (*Service).checkShortcuts}
	Record         = Op[Named, shortcuts.Recording]{"record/start", (*Service).record}
	EndRecording   = Op[None, None]{"record/end", (*Service).endRecording}

	EmergencyStop = Op[None, Count]{"phone/stop", (*Service).emergencyStop}
	ResetPIN      = Op[None, None]{"phone/reset-pin", (*Service).resetPIN}
)

func routes() []route {
	return []route{
		GetStatus, GetProcess, GetStats, Say, Backup, ListPeople, Pair, Unpair, ListTokens, CreateToken, RevokeToken,
		ListApprovals, Answer, Forget, ListSessions, ListTurns, ExportSessions, ListSteps, ListAudit, Send, ListUnsent, Resend,
		ListJobs, AddJob, EditJob, PauseJob, ResumeJob, SkipJob, RemoveJob, RunJob, ListJobRuns, ListSkills, EmergencyStop, ResetPIN,
		ListShortcuts, ShowShortcut, RemoveShortcut, CheckShortcuts, Record, EndRecording,
		CheckDatabase, RemoveSession, Dismiss,
	}
}
