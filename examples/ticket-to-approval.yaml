# A helpdesk ticket asks for a refund. Up to 50 is paid at once; more waits for a lead's approval.
#
#   BILLING_SIGNING_KEY=… sluice apply -f examples/ticket-to-approval.yaml
#   sluice test 'Large refunds' examples/samples/ticket.json

secrets:
  - name: BILLING_SIGNING_KEY
    value: {env: BILLING_SIGNING_KEY}

endpoints:
  - name: Helpdesk
    preset: autoswe
    # One refund for an order, however many tickets ask for it. A customer's refunds go one at a time.
    subjectPointer: /ticket/order
    scopePointer: /ticket/customer
    whileRunning: queue

templates:
  - name: Refund
    kind: steps
    inputSchema: &refund
      type: object
      properties:
        order: {type: string}
        amount: {type: number, exclusiveMinimum: 0}
      required: [order, amount]
    steps:
      - &pay
        name: pay
        http:
          url: https://billing.example.com/orders/${inputs.order}/refunds
          json: {amount: "${inputs.amount}"}
          signWith: BILLING_SIGNING_KEY

  - name: Refund after approval
    kind: steps
    inputSchema: *refund
    steps:
      - name: ask
        approval:
          message: Refund ${inputs.amount} on order ${inputs.order}?
          timeoutMinutes: 2880
      - *pay

# The first automation that selects an event takes it.
automations:
  - name: Small refunds
    endpoint: Helpdesk
    template: Refund
    maxRunsPerDay: 100
    filters:
      eventTypes: [refund.requested]
      match:
        - {pointer: /ticket/amount, op: lte, value: 50}
      fields: &fields
        order: /ticket/order
        amount: /ticket/amount

  - name: Large refunds
    endpoint: Helpdesk
    template: Refund after approval
    filters:
      eventTypes: [refund.requested]
      fields: *fields
