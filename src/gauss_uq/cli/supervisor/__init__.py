"""What `gauss-uq serve` needs to run Redis, vLLM, the gateway and the workers as its children."""
