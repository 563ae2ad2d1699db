package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// Each numbered folder is one migration. A released one is never edited.
//
//go:embed schema
var schema embed.FS

func migrate(ctx context.Context, conn *sql.Conn) error {
	folders, err := fs.Glob(schema, "schema/*")
	if err != nil {
		return err
	}
	var version int
	if err := conn.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version > len(folders) {
		return fmt.Errorf("it has format %d, from a newer hermesd, and this one reads up to %d. It is untouched: upgrade hermesd",
			version, len(folders))
	}
	if _, err := conn.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	for ; version < len(folders); version++ {
		if err := applyMigration(ctx, conn, folders[version], version+1); err != nil {
			return fmt.Errorf("migrate to format %d: %w", version+1, err)
		}
	}
	return nil
}

func applyMigration(ctx context.Context, conn *sql.Conn, folder string, version int) error {
	files, err := fs.Glob(schema, folder+"/*.sql")
	if err != nil {
		return err
	}
	var script strings.Builder
	for _, file := range files {
		text, err := schema.ReadFile(file)
		if err != nil {
			return err
		}
		script.Write(text)
	}
	_, err = conn.ExecContext(ctx, fmt.Sprintf("BEGIN IMMEDIATE;\n%s\nPRAGMA user_version = %d; COMMIT", &script, version))
	if err != nil {
		_, rollback := conn.ExecContext(context.WithoutCancel(ctx), "ROLLBACK")
		return errors.Join(err, rollback)
	}
	return nil
}
