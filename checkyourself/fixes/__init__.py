"""From a finding to an edit. The engine checks each by a scan before it is offered."""
