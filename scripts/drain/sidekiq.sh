# shellcheck shell=bash disable=SC2004,SC2034,SC2154
knows_its_program["sidekiq"]=1

sidekiq_find() {
  looking_for "$1" "Sidekiq process"
  claim_program "$1" sidekiq
}
