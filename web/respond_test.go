package web

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/require"
)

func TestFailureShowsNoCauseAndBreaksOffADownload(t *testing.T) {
	cause := errors.New("connect to postgres://broker:secret@db")
	e := echo.New()
	e.Use(beginVisit, showErrors)
	e.GET("/page", func(echo.Context) error { return cause })
	e.GET("/download", func(c echo.Context) error {
		require.NoError(t, c.String(http.StatusOK, "the first rows"))
		c.Response().Flush()
		return cause
	})
	server := httptest.NewServer(e)
	defer server.Close()
	get := func(path string) (int, string, error) {
		response, err := server.Client().Get(server.URL + path)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		return response.StatusCode, string(body), err
	}

	status, page, err := get("/page")
	require.NoError(t, err)
	require.Equal(t, http.StatusInternalServerError, status)
	require.Contains(t, page, "its log says why")
	require.NotContains(t, page, "secret")

	_, _, err = get("/download")
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
}
