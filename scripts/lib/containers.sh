# shellcheck shell=bash
# Finding the stack's containers and cutting their links.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
: "${COMPOSE_PROJECT_NAME:=$(basename "$root" | tr '[:upper:]' '[:lower:]')}"

# containers SERVICE...: the running containers of these services, one a line.
containers() {
  local service
  for service; do
    docker ps --quiet --filter "label=com.docker.compose.project=$COMPOSE_PROJECT_NAME" --filter "label=com.docker.compose.service=$service"
  done
}

# inspect TEMPLATE CONTAINER...
inspect() { docker inspect --format "$@"; }

# firewall NAME RULES CONTAINER...: replaces the rules of that name, in and out, inside each container's own network.
firewall() {
  local name=$1 rules=${2:+$2;} pid
  for pid in $(inspect '{{.State.Pid}}' "${@:3}"); do
    nsenter --target "$pid" --net nft -f - <<NFT
table ip $name
delete table ip $name
table ip $name {
  chain input { type filter hook input priority 0; $rules }
  chain output { type filter hook output priority 0; $rules }
}
NFT
  done
}
