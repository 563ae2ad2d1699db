package control

import (
	"context"
	"errors"

	"github.com/hermesgateway/hermes-gateway/internal/phone/shortcuts"
	"github.com/hermesgateway/hermes-gateway/platforms/local/feed"
)

// RecorderSession is where the feed carries the recorder's lines, as feed.Said events.
const RecorderSession = "recorder"

func (s *Service) shortcuts(ctx context.Context, _ None) ([]shortcuts.Info, error) {
	list, err := s.opts.Shortcuts.List(ctx)
	return append([]shortcuts.Info{}, list...), err
}

func (s *Service) showShortcut(_ context.Context, shortcut Named) (string, error) {
	return s.opts.Shortcuts.Show(shortcut.Name)
}

func (s *Service) removeShortcut(ctx context.Context, shortcut Named) (None, error) {
	return None{}, s.opts.Shortcuts.Remove(ctx, shortcut.Name)
}

// checkShortcuts takes absolute paths, or none for the home's own files.
func (s *Service) checkShortcuts(_ context.Context, paths []string) (Count, error) {
	n, err := s.opts.Shortcuts.Check(paths...)
	return Count{n}, err
}

// record returns once endRecording is called, or its caller has gone.
func (s *Service) record(ctx context.Context, shortcut Named) (shortcuts.Recording, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if !s.stopRecording.CompareAndSwap(nil, &stop) {
		return shortcuts.Recording{}, errors.New("another recording is under way: end it first")
	}
	defer s.stopRecording.Store(nil)
	defer s.opts.Skills.Refresh()
	return s.opts.Device.Record(ctx, shortcut.Name, func(line string) {
		s.opts.Feed.Publish(feed.Event{Kind: feed.Said, Session: RecorderSession, Text: line})
	})
}

func (s *Service) endRecording(context.Context, None) (None, error) {
	stop := s.stopRecording.Load()
	if stop == nil {
		return None{}, errors.New("nothing is being recorded")
	}
	(*stop)()
	return None{}, nil
}
