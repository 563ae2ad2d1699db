package feishusim

import (
	"bytes"
	"io"
	"net/http"
	"strings"
)

const (
	maxImage = 10 << 20
	maxFile  = 30 << 20
)

func (s *Server) uploadImage(c *call) *refusal {
	data, ref := c.formFile("image", maxImage)
	switch {
	case ref != nil:
		return ref
	case c.FormValue("image_type") != "message":
		return refuse(234001, "Invalid request param")
	case !strings.HasPrefix(http.DetectContentType(data), "image/"):
		return refuse(234011, "Can't recognize image format")
	}
	key := s.newID("img_")
	s.uploads[key] = &File{Data: data}
	return succeed(c, imageRef{key})
}

func (s *Server) uploadFile(c *call) *refusal {
	data, ref := c.formFile("file", maxFile)
	switch {
	case ref != nil:
		return ref
	case c.FormValue("file_type") == "", c.FormValue("file_name") == "":
		return refuse(234001, "Invalid request param")
	}
	key := s.newID("file_")
	s.uploads[key] = &File{Name: c.FormValue("file_name"), Data: data}
	return succeed(c, fileRef{key})
}

func (c *call) formFile(field string, limit int) ([]byte, *refusal) {
	c.Body = io.NopCloser(bytes.NewReader(c.body))
	f, _, err := c.FormFile(field)
	if err != nil {
		return nil, refuse(234001, "Invalid request param")
	}
	defer f.Close()
	data, err := io.ReadAll(f)
	switch {
	case err != nil, len(data) == 0:
		return nil, refuse(234010, "File's size can't be 0")
	case len(data) > limit:
		return nil, refuse(234006, "The file size exceed the max value")
	}
	return data, nil
}

func (s *Server) download(c *call) *refusal {
	m, ref := s.target(c)
	if ref != nil {
		return ref
	}
	for i, f := range m.files {
		if c.PathValue("key") == m.keyOfFile(i) && c.URL.Query().Get("type") == "file" && !f.Folder {
			c.answer, c.binary = f.Data, true
			return nil
		}
	}
	kind := "file"
	if m.Type == "image" || m.Type == "post" {
		kind = "image"
	}
	if m.File == nil || c.PathValue("key") != m.fileKey || c.URL.Query().Get("type") != kind {
		return refuse(234003, "File not in msg")
	}
	c.answer, c.binary = m.File.Data, true
	return nil
}
