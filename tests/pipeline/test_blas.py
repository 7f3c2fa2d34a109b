from gauss_uq.pipeline.blas import _controller, one_blas_thread


def threads():
    return {each["num_threads"] for each in _controller().select(user_api="blas").info()}


def test_the_limit_holds_until_the_last_block_ends():
    with _controller().limit(limits=2, user_api="blas"):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert threads() == {1}
        assert threads() == {2}
