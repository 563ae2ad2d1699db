package feishu

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
	larkim "github.com/larksuite/oapi-sdk-go/v3/service/im/v1"

	"github.com/hermesgateway/hermes-gateway/platforms"
)

const (
	maxImage    = 10 << 20
	maxUpload   = 30 << 20
	maxDownload = 100 << 20
)

// uploaded is both an upload's answer and the content of its message.
type uploaded struct {
	ImageKey string `json:"image_key,omitempty"`
	FileKey  string `json:"file_key,omitempty"`
}

// SendFile implements [platforms.FileSender]. An image that Feishu cannot show
// goes as a file.
func (a *Adapter) SendFile(ctx context.Context, r platforms.Reply, f platforms.File) (string, error) {
	if len(f.Data) == 0 || len(f.Data) > maxUpload {
		err := fmt.Errorf("send %s: it has %d bytes, and Feishu takes files of 1 byte to 30 MB", f.Name, len(f.Data))
		return "", &platforms.SendError{Remedy: platforms.GiveUp, Err: err}
	}
	name := cmp.Or(f.Name, "file")
	kind, form := larkim.MsgTypeFile, larkcore.NewFormdata()
	if !r.Plain && len(f.Data) <= maxImage && strings.HasPrefix(http.DetectContentType(f.Data), "image/") {
		kind = larkim.MsgTypeImage
		form.AddField("image_type", "message")
	} else {
		form.AddField("file_type", "stream").AddField("file_name", name)
	}
	form.AddFileWithName(kind, name, bytes.NewReader(f.Data))
	upload := request{method: http.MethodPost, path: "/open-apis/im/v1/" + kind + "s", body: form, timeout: transferTimeout}
	key, err := data[uploaded](ctx, a.api, upload)
	if err != nil {
		err = sortError("upload to Feishu", err, fallbacks{simplify: kind == larkim.MsgTypeImage})
		if _, ok := errors.AsType[*platforms.SendError](err); !ok {
			err = notSent(err) // Whatever became of the upload, the chat has seen nothing.
		}
		return "", err
	}
	return a.post(ctx, r, kind, encode(key))
}

// Download implements [platforms.Downloader].
func (a *Adapter) Download(
	ctx context.Context, _ platforms.Chat, messageID string, file platforms.Attachment, limit int64,
) ([]byte, error) {
	kind, key, _ := strings.Cut(file.Ref, ":")
	req := onMessage(http.MethodGet, messageID, "/resources/:key")
	req.params["key"], req.query = key, larkcore.QueryParams{"type": {kind}}
	req.timeout, req.maxFile = transferTimeout, min(max(limit, 0), maxDownload)+1
	body, err := a.api.fetch(ctx, req)
	if err != nil {
		return nil, sortError("download from Feishu", err, fallbacks{})
	}
	return body, nil
}
