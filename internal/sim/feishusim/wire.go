package feishusim

import "encoding/json"

// These types are the JSON that the simulator sends. It spells them out itself,
// so that a wrong struct tag in a client is not repeated here.

type outcome struct {
	Code int    `json:"code"`
	Msg  string `json:"msg"`
}

type success[T any] struct {
	outcome
	Data T `json:"data"`
}

type tokenAnswer struct {
	outcome
	Token  string `json:"tenant_access_token"`
	Expire int    `json:"expire"`
}

type botAnswer struct {
	outcome
	Bot botProfile `json:"bot"`
}

type botProfile struct {
	ActivateStatus int    `json:"activate_status"`
	AppName        string `json:"app_name"`
	OpenID         string `json:"open_id"`
}

type chatProfile struct {
	Mode string `json:"chat_mode"`
}

// A registrationAnswer has one of its three groups of fields.
type registrationAnswer struct {
	DeviceCode string `json:"device_code,omitempty"`
	URL        string `json:"verification_uri_complete,omitempty"`
	Interval   int    `json:"interval,omitempty"`
	ExpiresIn  int    `json:"expires_in,omitempty"`

	ClientID     string     `json:"client_id,omitempty"`
	ClientSecret string     `json:"client_secret,omitempty"`
	User         registrant `json:"user_info,omitzero"`

	Error string `json:"error,omitempty"`
}

type registrant struct {
	OpenID string `json:"open_id"`
	Brand  string `json:"tenant_brand"`
}

// The keys of an endpoint and its clientConfig are capitalised on the wire.
type endpoint struct {
	URL          string
	ClientConfig clientConfig
}

type clientConfig struct {
	PingInterval, ReconnectInterval, ReconnectNonce, ReconnectCount int
}

type eventEnvelope struct {
	Schema string          `json:"schema"`
	Header eventHeader     `json:"header"`
	Event  json.RawMessage `json:"event"`
}

type eventHeader struct {
	ID      string `json:"event_id"`
	Type    string `json:"event_type"`
	AppID   string `json:"app_id"`
	Created string `json:"create_time"`
}

type userID struct {
	OpenID string `json:"open_id"`
}

type recallEvent struct {
	Message string `json:"message_id"`
	Chat    string `json:"chat_id"`
	Time    string `json:"recall_time"`
	Type    string `json:"recall_type"`
}

type pressEvent struct {
	Operator userID       `json:"operator"`
	Token    string       `json:"token"`
	Action   pressAction  `json:"action"`
	Host     string       `json:"host"`
	Context  pressContext `json:"context"`
}

type pressAction struct {
	Tag   string          `json:"tag"`
	Value json.RawMessage `json:"value"`
}

type pressContext struct {
	Message string `json:"open_message_id"`
	Chat    string `json:"open_chat_id"`
}

// An identity holds the fields that events and the API's items share.
type identity struct {
	ID      string `json:"message_id"`
	Chat    string `json:"chat_id"`
	Created string `json:"create_time"`
	Root    string `json:"root_id,omitempty"`
	Parent  string `json:"parent_id,omitempty"`
	Thread  string `json:"thread_id,omitempty"`
}

type messageEvent struct {
	Sender  eventSender  `json:"sender"`
	Message eventMessage `json:"message"`
}

type eventSender struct {
	ID   userID `json:"sender_id"`
	Type string `json:"sender_type"`
}

type eventMessage struct {
	identity
	Type     string         `json:"message_type"`
	Content  string         `json:"content"`
	ChatType string         `json:"chat_type"`
	Mentions []eventMention `json:"mentions,omitempty"`
}

type eventMention struct {
	Key  string `json:"key"`
	ID   userID `json:"id"`
	Name string `json:"name"`
}

type itemList[T any] struct {
	Items []T `json:"items"`
}

type itemPage[T any] struct {
	Items     []T    `json:"items"`
	HasMore   bool   `json:"has_more"`
	PageToken string `json:"page_token,omitempty"`
}

type messageItem struct {
	identity
	Type     string        `json:"msg_type"`
	Deleted  bool          `json:"deleted"`
	Body     itemBody      `json:"body"`
	Sender   itemSender    `json:"sender"`
	Mentions []itemMention `json:"mentions,omitempty"`
}

type itemBody struct {
	Content string `json:"content"`
}

type itemSender struct {
	ID     string `json:"id"`
	IDType string `json:"id_type"`
	Type   string `json:"sender_type"`
}

type itemMention struct {
	Key    string `json:"key"`
	ID     string `json:"id"`
	IDType string `json:"id_type"`
	Name   string `json:"name"`
}

type reactionItem struct {
	ID       string           `json:"reaction_id"`
	Type     reactionType     `json:"reaction_type"`
	Operator reactionOperator `json:"operator"`
}

type reactionType struct {
	Emoji string `json:"emoji_type"`
}

type reactionOperator struct {
	ID   string `json:"operator_id"`
	Type string `json:"operator_type"`
}

type textContent struct {
	Text string `json:"text"`
}

type imageRef struct {
	Key string `json:"image_key"`
}

type fileRef struct {
	Key string `json:"file_key"`
}

type audioContent struct {
	fileRef
	Duration int `json:"duration"`
}

type fileContent struct {
	fileRef
	Name string `json:"file_name"`
}

// A flatCard is what the API gives back in place of a card, unless asked for it as it was sent.
type flatCard struct {
	Title    *string         `json:"title"`
	Elements [][]flatElement `json:"elements"`
}

type flatElement struct {
	Tag   string `json:"tag"`
	Text  string `json:"text,omitempty"`
	Image string `json:"image_key,omitempty"`
}

type postContent struct {
	Title   string          `json:"title"`
	Content [][]flatElement `json:"content"`
	Files   []postFile      `json:"files"`
}

type postFile struct {
	fileContent
	Folder bool `json:"is_folder"`
}
