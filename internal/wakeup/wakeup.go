// Package wakeup waits, and notices that the process stood still, as when a laptop sleeps.
package wakeup

import (
	"sync"
	"time"
)

const (
	// The clock is read seldom at rest, since each reading wakes the processor.
	restingBeat = 30 * time.Second
	closeBeat   = time.Second
	// tolerance is how late a beat may come on a busy machine.
	tolerance = 4 * time.Second
)

// A Watcher reads the wall clock on a beat, and takes a beat that comes late for a sleep.
type Watcher struct {
	woke func(slept time.Duration)
	now  func() time.Time

	mu       sync.Mutex
	timer    *time.Timer
	last     time.Time
	due      time.Time
	watchers int
	stopped  bool
}

// Watch calls woke after each sleep, until Stop. Woke must not call the Watcher.
func Watch(woke func(slept time.Duration)) *Watcher {
	// Round drops the monotonic reading, which stands still during a suspend.
	return watch(woke, func() time.Time { return time.Now().Round(0) })
}

func watch(woke func(time.Duration), now func() time.Time) *Watcher {
	w := &Watcher{woke: woke, now: now}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer = time.AfterFunc(restingBeat, w.beat)
	w.schedule()
	return w
}

// Check reads the clock now. If there has been a sleep, woke has returned when Check does.
func (w *Watcher) Check() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.check()
}

// Closely has even a sleep of seconds noticed, until done is called.
func (w *Watcher) Closely() (done func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.check()
	w.watchers++
	if w.due.Sub(w.now()) > closeBeat {
		w.schedule()
	}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.watchers--
	}
}

// Stop ends the watch.
func (w *Watcher) Stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopped = true
	w.timer.Stop()
}

func (w *Watcher) beat() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.check()
	w.schedule()
}

func (w *Watcher) check() {
	now := w.now()
	if !w.stopped && now.Sub(w.due) > tolerance {
		w.woke(now.Sub(w.last))
		w.schedule()
	}
}

func (w *Watcher) schedule() {
	if w.stopped {
		return
	}
	w.last = w.now()
	// Resting beats fall on the clock's half minutes, where the scheduler's do too.
	w.due = w.last.Truncate(restingBeat).Add(restingBeat)
	if w.watchers > 0 {
		w.due = w.last.Add(closeBeat)
	}
	w.timer.Reset(w.due.Sub(w.last))
}
