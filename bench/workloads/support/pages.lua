-- For wrk: requests the paths among its arguments in turn.
local requests, sent = {}, 0

function init(paths)
  for _, path in ipairs(paths) do
    if path:sub(1, 1) == "/" then requests[#requests + 1] = wrk.format("GET", path) end
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
