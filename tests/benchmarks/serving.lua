-- For wrk: posts the lines of a file round-robin, and prints the statistics as JSON.
-- Arguments: the file path, and the delay before each request in milliseconds.
local requests = {}
local request_index = 0

function init(arguments)
  for body in io.lines(arguments[1]) do
    table.insert(requests, wrk.format("POST", nil, nil, body))
  end
  local delay_ms = tonumber(arguments[2])
  if delay_ms > 0 then
    delay = function() return delay_ms end
  end
end

function request()
  request_index = request_index % #requests + 1
  return requests[request_index]
end

function done(summary, latency)
  local errors = summary.errors
  local error_count = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(string.format(
    '{"rate": %f, "median": %f, "p99": %f, "errors": %d}',
    summary.requests / summary.duration * 1e6, latency:percentile(50) / 1e3,
    latency:percentile(99) / 1e3, error_count))
end
