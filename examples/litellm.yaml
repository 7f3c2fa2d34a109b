# litellm --config examples/litellm.yaml
# docs/proxy.md explains the guardrail's settings.
model_list:
  - model_name: my-model
    litellm_params:
      model: openai/Qwen/Qwen3-8B
      api_base: http://127.0.0.1:8001/v1
      api_key: none

guardrails:
  - guardrail_name: gauss-uq
    litellm_params:
      guardrail: generic_guardrail_api
      api_base: http://127.0.0.1:8000
      api_key: os.environ/GAUSS_UQ_API_KEY
      mode: [pre_call, post_call] # the first call has the prompt, and the second the reply
      default_on: true
      # Without these, a stream leaves before it is checked.
      streaming_end_of_stream_only: true
      streaming_buffer_until_moderated: true
      additional_provider_specific_params:
        action: block # before you change this, read about edits in docs/proxy.md
