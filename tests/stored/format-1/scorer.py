def score(request):
    return request.candidates.astype(float)
