package cli

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hermesgateway/hermes-gateway/internal/agent/skills"
	"github.com/hermesgateway/hermes-gateway/internal/control"
)

func (a *app) sessionsCommand() *cobra.Command {
	var limit int
	list := listing(a, "list", "List the sessions, the latest first",
		func(ctx context.Context, c conn, _ []string) ([]control.Session, error) {
			return control.ListSessions.Call(ctx, c.Client, control.Query{Limit: limit})
		},
		func(out io.Writer, c conn, sessions []control.Session) {
			table(out, sessions, "No sessions yet.", "SESSION TURNS LATEST MESSAGE", func(s control.Session) []string {
				return []string{s.Key, strconv.Itoa(s.Turns), c.when(s.LastAt), excerpt(s.LastText)}
			})
		})
	export := listing(a, "export [SESSION]", "Write one session, or all, as JSON Lines in workspace/sessions/",
		func(ctx context.Context, c conn, args []string) ([]string, error) {
			return control.ExportSessions.Call(ctx, c.Client, control.Named{Name: optional(args, 0)})
		},
		func(out io.Writer, _ conn, files []string) {
			if len(files) == 0 {
				say(out, "No sessions yet.")
			}
			for _, file := range files {
				say(out, "%s", file)
			}
		})
	return group("sessions", "List and export conversations", limitFlag(list, &limit), export)
}

func (a *app) auditCommand() *cobra.Command {
	var limit int
	return limitFlag(listing(a, "audit [TASK]", "List the tool calls of one task, or of all", func(ctx context.Context, c conn, args []string) ([]control.Call, error) {
		return control.ListAudit.Call(ctx, c.Client, control.Query{Name: optional(args, 0), Limit: limit})
	}, func(out io.Writer, c conn, calls []control.Call) {
		table(out, calls, "No tool calls.", "TIME TASK WHO TOOL ARGUMENTS RESULT", func(call control.Call) []string {
			return []string{c.when(call.At), call.Task, call.Who, call.Tool, excerpt(call.Arguments), excerpt(call.Result)}
		})
	}), &limit)
}

func (a *app) skillsCommand() *cobra.Command {
	return listing(a, "skills", "Read the skills' folders again and list them, with any faults",
		func(ctx context.Context, c conn, _ []string) (control.SkillList, error) {
			return control.ListSkills.Call(ctx, c.Client, control.SkillsQuery{Refresh: true})
		},
		func(out io.Writer, _ conn, list control.SkillList) {
			table(out, list.Skills, "No skills.", "SKILL SOURCE STATE DESCRIPTION", func(s skills.Skill) []string {
				return []string{s.Name, s.Source, cmp.Or(s.Unavailable, "ready"), excerpt(s.Description)}
			})
			for _, fault := range list.Faults {
				say(out, "Not loaded: %s", fault)
			}
		})
}

func (a *app) backupCommand() *cobra.Command {
	cmd := a.command("backup [FILE]", "Copy the database to a new file, by default a dated one in the home", needRecords,
		func(ctx context.Context, c conn, out io.Writer, args []string) (err error) {
			var file control.Named
			if len(args) > 0 {
				// The running gateway has another current folder.
				if file.Name, err = filepath.Abs(args[0]); err != nil {
					return err
				}
			}
			if file, err = control.Backup.Call(ctx, c.Client, file); err == nil {
				say(out, "%s", file.Name)
			}
			return err
		})
	cmd.ValidArgsFunction = nil
	return cmd
}
