package feishu

import "sync"

// maxWaiting bounds the events in hand. Beyond it the socket is not read.
const maxWaiting = 1024

// lanes run the jobs of one chat in order, and those of different chats at once.
type lanes struct {
	room chan struct{}
	wg   sync.WaitGroup

	mu     sync.Mutex
	queues map[string][]func() bool // only for chats with a job running
	halted map[string]bool
}

func newLanes() *lanes {
	return &lanes{room: make(chan struct{}, maxWaiting), queues: map[string][]func() bool{}, halted: map[string]bool{}}
}

// add queues a job. Once one returns false, no later job of its chat runs.
func (l *lanes) add(chat string, job func() bool) {
	l.room <- struct{}{}
	l.mu.Lock()
	defer l.mu.Unlock()
	queue, running := l.queues[chat]
	l.queues[chat] = append(queue, job)
	if !running {
		l.wg.Go(func() { l.drain(chat) })
	}
}

func (l *lanes) drain(chat string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.queues[chat]) > 0 {
		job := l.queues[chat][0]
		l.queues[chat] = l.queues[chat][1:]
		if !l.halted[chat] {
			l.mu.Unlock()
			ok := job()
			l.mu.Lock()
			if !ok {
				l.halted[chat] = true
			}
		}
		<-l.room
	}
	delete(l.queues, chat)
}

func (l *lanes) wait() { l.wg.Wait() }
