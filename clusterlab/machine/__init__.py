"""How the algorithms reach the hardware: compilation, vector lanes, threads and memory."""
