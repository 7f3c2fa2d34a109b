"""Jobs in Redis: `service` is the gateway's side, and `attempts` is the workers'."""
