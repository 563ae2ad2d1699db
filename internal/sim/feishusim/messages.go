package feishusim

import (
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"
)

const (
	maxUUID  = 50
	maxEdits = 20
	maxPage  = 50
)

type sendRequest struct {
	ReceiveID string `json:"receive_id"`
	Type      string `json:"msg_type"`
	Content   string `json:"content"`
	UUID      string `json:"uuid"`
	InThread  bool   `json:"reply_in_thread"`
}

// send serves both a new message and a reply.
func (s *Server) send(c *call) *refusal {
	var req sendRequest
	if ref := c.decode(&req); ref != nil {
		return ref
	}
	if len(req.UUID) > maxUUID {
		return refuse(CodeBadParameter, "uuid is too long")
	}
	if first := s.uuids[req.UUID]; first != nil && time.Since(first.Time) < s.opts.UUIDWindow {
		s.stats.Repeats++
		return succeed(c, first.item(c))
	}
	m := &record{Message: Message{UUID: req.UUID, Type: req.Type, Time: time.Now()}, sender: BotID, fromBot: true}
	parent, ref := s.address(c, req, m)
	if ref != nil {
		return ref
	}
	if ref := s.throttle(m.Chat, 5, time.Second, CodeChatTooFast); ref != nil {
		return ref
	}
	v, ref := s.render(req.Type, req.Content, len(c.body))
	if ref != nil {
		return ref
	}
	m.ID, m.chat = s.newID("om_sim"), s.chat(m.Chat)
	m.show(v)
	s.file(m)
	m.chat.sent = append(m.chat.sent, m)
	if parent != nil {
		parent.replies = append(parent.replies, m)
	}
	if req.UUID != "" {
		s.uuids[req.UUID] = m
	}
	c.changed = m
	return succeed(c, m.item(c))
}

// address says where m goes. The bot is in every chat that has a chat's id.
func (s *Server) address(c *call, req sendRequest, m *record) (parent *record, ref *refusal) {
	idType := c.URL.Query().Get("receive_id_type")
	switch {
	case c.PathValue("id") != "":
		if parent, ref = s.target(c); ref != nil {
			return nil, ref
		}
		m.Chat, m.ReplyTo, m.Thread = parent.Chat, parent.ID, parent.Thread
		if req.InThread && m.Thread == "" {
			m.Thread = s.newID("omt_sim")
		}
	case idType == "chat_id" && strings.HasPrefix(req.ReceiveID, "oc_"):
		m.Chat = req.ReceiveID
	case idType == "open_id" && strings.HasPrefix(req.ReceiveID, "ou_"):
		m.Chat = DMChat(req.ReceiveID)
	default:
		return nil, refuse(CodeBadParameter, "invalid receive_id")
	}
	return parent, nil
}

// target returns the message that the path names.
func (s *Server) target(c *call) (*record, *refusal) {
	switch m := s.messages[c.PathValue("id")]; {
	case m == nil:
		return nil, refuse(99992354, "not a valid open_message_id")
	case m.Deleted:
		return nil, refuse(CodeRecalled, "The message was withdrawn")
	default:
		return m, nil
	}
}

func (s *Server) ownTarget(c *call) (*record, *refusal) {
	m, ref := s.target(c)
	if ref == nil && m.sender != BotID {
		return nil, refuse(CodeNoPermission, "the operator is not the sender")
	}
	return m, ref
}

func (s *Server) edit(c *call) *refusal {
	m, ref := s.ownTarget(c)
	switch {
	case ref != nil:
		return ref
	case m.Type != "text" && m.Type != "post":
		return refuse(230054, "only text and post messages can be edited")
	case len(m.Earlier) >= maxEdits:
		return refuse(CodeEditsSpent, "The message has reached the number of times it can be edited")
	}
	return s.replace(c, m)
}

func (s *Server) patch(c *call) *refusal {
	m, ref := s.ownTarget(c)
	switch {
	case ref != nil:
		return ref
	case m.Type != "interactive":
		return refuse(CodeBadParameter, "This message is NOT a card")
	case !m.shared:
		return refuse(CodeBadParameter, "the card lacks config.update_multi")
	}
	if ref := s.throttle(m.ID, 5, time.Second, CodeChatTooFast); ref != nil {
		return ref
	}
	return s.replace(c, m)
}

func (s *Server) replace(c *call, m *record) *refusal {
	var req sendRequest
	if ref := c.decode(&req); ref != nil {
		return ref
	}
	v, ref := s.render(m.Type, req.Content, len(c.body))
	if ref != nil {
		return ref
	}
	m.Earlier = append(m.Earlier, m.Text)
	m.show(v)
	c.changed = m
	return succeed(c, struct{}{})
}

func (s *Server) recall(c *call) *refusal {
	m, ref := s.ownTarget(c)
	if ref != nil {
		return ref
	}
	m.Deleted, c.changed = true, m
	return succeed(c, struct{}{})
}

func (s *Server) react(c *call) *refusal {
	m, ref := s.target(c)
	if ref != nil {
		return ref
	}
	var req struct {
		Type reactionType `json:"reaction_type"`
	}
	if c.decode(&req) != nil || req.Type.Emoji == "" {
		return refuse(231001, "reaction type is invalid")
	}
	i := slices.IndexFunc(m.reactions, func(r reaction) bool { return r.emoji == req.Type.Emoji })
	if i < 0 {
		i, m.reactions = len(m.reactions), append(m.reactions, reaction{s.newID("re_"), req.Type.Emoji})
	}
	return succeed(c, m.reactions[i].item())
}

func (r reaction) item() reactionItem {
	return reactionItem{ID: r.id, Type: reactionType{r.emoji}, Operator: reactionOperator{ID: AppID, Type: "app"}}
}

func (s *Server) listReactions(c *call) *refusal {
	m, ref := s.target(c)
	if ref != nil {
		return ref
	}
	items := []reactionItem{}
	for _, r := range m.reactions {
		if want := c.URL.Query().Get("reaction_type"); want == "" || want == r.emoji {
			items = append(items, r.item())
		}
	}
	return succeed(c, itemPage[reactionItem]{Items: items})
}

func (s *Server) unreact(c *call) *refusal {
	m, ref := s.target(c)
	if ref != nil {
		return ref
	}
	i := slices.IndexFunc(m.reactions, func(r reaction) bool { return r.id == c.PathValue("reaction") })
	if i < 0 {
		return refuse(231011, "reaction_id is invalid")
	}
	m.reactions = slices.Delete(m.reactions, i, i+1)
	return succeed(c, struct{}{})
}

func (s *Server) get(c *call) *refusal {
	m, ref := s.target(c)
	if ref != nil {
		return ref
	}
	if m.chat.group && s.opts.NoGroupScope {
		return refuse(CodeNoPermission, "need scope: im:message.group_msg")
	}
	return succeed(c, itemList[messageItem]{[]messageItem{m.item(c)}})
}

func (s *Server) history(c *call) *refusal {
	q := c.URL.Query()
	id := q.Get("container_id")
	var list []*record
	var in *chat
	switch kind := q.Get("container_id_type"); {
	case kind == "chat" && strings.HasPrefix(id, "oc_"):
		in = s.chat(id)
		since, _ := strconv.ParseInt(q.Get("start_time"), 10, 64)
		list = in.history[sort.Search(len(in.history), func(i int) bool { return in.history[i].Time.Unix() >= since }):]
	case kind == "thread" && s.threads[id] != nil: // A thread has no time filter.
		in, list = s.threads[id].root.chat, s.threads[id].history
	default:
		return refuse(CodeBadParameter, "invalid container_id")
	}
	if in.group && s.opts.NoGroupScope {
		return refuse(CodeNoPermission, "need scope: im:message.group_msg")
	}
	size, err := strconv.Atoi(q.Get("page_size"))
	if err != nil {
		size = 20
	}
	from, _ := strconv.Atoi(q.Get("page_token"))
	if size < 1 || size > maxPage || from < 0 {
		return refuse(99992402, "field validation failed")
	}
	to, items := min(from+size, len(list)), []messageItem{}
	for i := from; i < to; i++ {
		m := list[i]
		if q.Get("sort_type") == "ByCreateTimeDesc" {
			m = list[len(list)-1-i]
		}
		items = append(items, m.item(c))
	}
	page := itemPage[messageItem]{Items: items, HasMore: to < len(list)}
	if page.HasMore {
		page.PageToken = strconv.Itoa(to)
	}
	return succeed(c, page)
}

// item is m as the API shows it, which differs from its event.
func (m *record) item(c *call) messageItem {
	item := messageItem{identity: m.identity(), Type: m.Type, Deleted: m.Deleted, Body: itemBody{m.content}}
	switch {
	case m.sender == BotID:
		item.Sender = itemSender{ID: AppID, IDType: "app_id", Type: "app"}
	case m.fromBot:
		item.Sender = itemSender{ID: "cli_other", IDType: "app_id", Type: "app"}
	default:
		item.Sender = itemSender{ID: m.sender, IDType: "open_id", Type: "user"}
	}
	switch {
	case m.Deleted:
		item.Body.Content = "This message was recalled"
	case m.Type == "interactive" && c.URL.Query().Get("card_msg_content_type") != "user_card_content":
		item.Body.Content = cardStandIn()
	}
	for i, at := range m.mentions {
		item.Mentions = append(item.Mentions, itemMention{Key: mentionKey(i), ID: at.ID, IDType: "open_id", Name: at.Name})
	}
	return item
}

// cardStandIn is what Feishu shows of a card of schema 2.0 to those who do not ask for more.
func cardStandIn() string {
	row := []flatElement{{Tag: "img", Image: "img_upgrade"}, {Tag: "text", Text: "请升级至最新版本客户端，以查看内容"}}
	return string(marshal(flatCard{Elements: [][]flatElement{row}}))
}
