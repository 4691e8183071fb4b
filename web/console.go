// Package web is the console: pages over the same layer methods as the API, with no rules and no SQL of their own.
// Every page works without JavaScript; htmx only spares reloads.
package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"sverka/internal/broker"
	"sverka/internal/broker/auth"
	"sverka/internal/broker/reconcile"
	"sverka/internal/broker/replication"
	"sverka/internal/protocol"
)

// Root is the path under which the console lives, apart from every route of the API.
const Root = "/console"

type console struct{ *broker.Services }

// Mount adds the console to e, and sends a visitor of / there.
func Mount(e *echo.Echo, services *broker.Services) {
	h := console{services}
	toOverview := func(c echo.Context) error { return c.Redirect(http.StatusFound, Root+"/") }
	e.GET("/", toOverview)
	e.GET(Root, toOverview)
	e.GET(Root+"/static/:name", serveAsset)

	public := e.Group(Root, secureHeaders, beginVisit, showErrors, readForm)
	public.GET("/sign-in", h.signInForm)
	public.POST("/sign-in", h.signIn, h.checkFormToken)
	public.POST("/sign-out", h.signOut, h.checkFormToken)
	public.POST("/preferences", savePreferences, h.checkFormToken)

	private := public.Group("", h.requireSignIn, h.checkFormToken, h.resumeDraft)
	private.GET("/", h.overview)
	private.GET("/password", h.passwordForm)
	private.POST("/password", h.changePassword)

	linkReader, operator := needs(auth.LinkReaders()...), needs(protocol.RoleOperator)
	private.GET("/tables", onLink(h.tables), linkReader)
	private.POST("/tables/forget", onLink(h.forgetTable), operator)
	private.POST("/agents/forget", onLink(h.forgetAgent), operator)
	private.GET("/runs", onLink(h.runs), linkReader)
	private.GET("/run", h.onRun(showRun), linkReader)
	private.GET("/run/report", h.onRun(downloadReport), linkReader)
	private.GET("/partitions", onLink(h.partitions), linkReader)
	private.GET("/partitions/tree", onLink(h.partitionTree), linkReader)
	private.GET("/partitions/days", onLink(h.partitionDays), linkReader)
	private.POST("/partitions/audit", onLink(h.ifAgentsAnswer(h.auditAgain)), operator)
	private.GET("/discrepancies", onLink(h.discrepancies), linkReader)
	private.GET("/discrepancies.csv", onLink(h.exportDiscrepancies), linkReader)
	private.GET("/discrepancies/:id", h.onDiscrepancy(h.discrepancy), linkReader)
	private.POST("/discrepancies/:id/bodies", h.onDiscrepancy(h.requestBodies), operator)
	private.GET("/decisions", onLink(h.decisions), linkReader)
	private.GET("/decisions/confirm", onLink(h.confirmDecision), operator)
	private.POST("/decisions/confirm", onLink(h.decide), operator)
	private.GET("/packets", onLink(h.packets), linkReader)
	private.GET("/packets/:id", h.onLinkOf(replication.PacketPrefix, h.packet), linkReader)
	private.POST("/packets/:id/cancel", h.onLinkOf(replication.PacketPrefix, h.cancelPacket), operator)
	private.GET("/policies", onLink(h.policies), linkReader)
	private.POST("/policies", onLink(h.saveSettings), operator)
	private.POST("/policies/entity", onLink(h.saveEntityPolicy), operator)
	private.GET("/log", onLink(h.log), linkReader)
	private.GET("/log/:id", h.onLinkOf(reconcile.DecisionPrefix, h.loggedDecision), linkReader)
	private.GET("/delete", onLink(h.confirmLinkDelete), needs(protocol.RoleAdmin))
	private.POST("/delete", onLink(h.deleteLink), needs(protocol.RoleAdmin))

	datasetReader := needs(auth.DatasetReaders()...)
	private.GET("/calendar", onDataset(h.calendar), datasetReader)
	private.GET("/day", onDataset(h.day), datasetReader)
	private.POST("/day/publish", onDataset(h.publish), needs(protocol.RoleOperator, protocol.RoleProducer))
	private.POST("/day/withdraw", onDataset(h.withdraw), needs(protocol.RoleOperator, protocol.RoleProducer))
	private.POST("/day/restore", onDataset(h.restore), needs(protocol.RoleOperator, protocol.RoleProducer))
	private.POST("/day/withdraw-manifest", onDataset(h.withdrawManifest), operator)
	private.POST("/day/waive", onDataset(h.waive), operator)
	private.POST("/day/unwaive", onDataset(h.unwaive), operator)
	private.GET("/roster", onDataset(h.roster), datasetReader)
	private.POST("/roster", onDataset(h.saveMembers), operator)
	private.POST("/roster/remove", onDataset(h.removeMember), operator)

	private.GET("/users", h.users, needsAccounts)
	private.POST("/users", h.addUser, needsAccounts)
	private.POST("/users/password", h.resetPassword, needsAccounts)
	private.POST("/users/remove", h.removeUser, needsAccounts)
	private.GET("/tokens", h.tokens, needsAccounts)
	private.POST("/tokens", h.createToken, needsAccounts)
	private.POST("/tokens/revoke", h.revokeToken, needsAccounts)
}
