package api

import "sluice/internal/manage"

// maxTrialBytes leaves room for a large sample, which is quoted inside the request.
const maxTrialBytes = 8 << 20

// tryouts are the two ways to see what an automation would do without saving it.
func (r routes) tryouts(m *manage.Service) {
	test := at("POST /teams/{teamId}/automations/test", "Test an automation").needing("sample")
	test.maxBytes = maxTrialBytes
	sendToTeam(r, test, m.TestAutomation)
	sendToTeam(r, at("POST /teams/{teamId}/automations/backtest", "Backtest an automation"), m.BacktestAutomation)
}
